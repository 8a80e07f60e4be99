# An RC load behind a band-pass ladder.
load: {parallel: [{R: 300 ohm}, {C: 3 pF}]}
band: 600..1100 MHz
network:
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {L: tune}
  - series: {C: tune}
  - series: {L: tune}
  - shunt: {L: tune}
parts:
  L: {range: 0.1..300 nH}
  C: {range: 0.05..300 pF}
