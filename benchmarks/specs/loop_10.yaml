# An inductive load behind five resonators. It has many valleys.
load: {series: [{R: 25 ohm}, {L: 45 nH}]}
band: 420..620 MHz
network:
  - series: {L: tune}
  - series: {C: tune}
  - shunt: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - series: {C: tune}
  - shunt: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - series: {C: tune}
parts:
  L: {range: 0.1..300 nH}
  C: {range: 0.05..300 pF}
