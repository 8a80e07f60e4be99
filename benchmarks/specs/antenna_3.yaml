# A simulated antenna, with three lossy parts.
load: ../../circuits/data/antenna_868.s1p
band: 820..930 MHz
goals: [{insertion_loss: 0.5 dB}]
network:
  - series: {C: tune}
  - shunt: {L: tune}
  - series: {L: tune}
parts:
  L: {range: 0.3..100 nH, q: 50}
  C: {range: 0.1..100 pF, esr: 0.3 ohm}
