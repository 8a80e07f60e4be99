# A low-pass transformer, 8:1.
source: 6.25 ohm
load: 50 ohm
band: 1..1.9 GHz
network:
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
parts:
  L: {range: 0.1..300 nH}
  C: {range: 0.05..300 pF}
