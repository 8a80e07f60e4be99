# A 10:1 low-pass transformer over a decade, of 60 parts.
source: 5 ohm
load: 50 ohm
band: 100..1000 MHz
network:
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
parts:
  L: {range: 0.01..200 nH}
  C: {range: 0.01..200 pF}
