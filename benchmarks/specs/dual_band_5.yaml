# A simulated two-band antenna, with five lossy parts.
load: ../../circuits/data/dual_band.s1p
band: [824..960 MHz, 1710..1990 MHz]
goals: [{insertion_loss: 2 dB}]
network:
  - shunt: {L: tune}
  - series: {C: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {L: tune}
parts:
  L: {range: 0.3..100 nH, q: 50}
  C: {range: 0.1..100 pF, esr: 0.3 ohm}
