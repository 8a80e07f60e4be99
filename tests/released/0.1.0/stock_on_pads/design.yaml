# Goal met: return loss 20.20 dB at worst, against 15 dB.
load: {states: {free: ../../circuits/data/antenna_868.s1p, hand: ../../circuits/data/antenna_868_hand.s1p}}
band: 863..870 MHz
goals:
  - return_loss: 15 dB
network:
  - shunt: {C: 3.9 pF, name: C1}
  - series: {L: 5.6 nH, name: L1}
parts:
  L: {tolerance: [5%, 0.2 nH], q: 50.0, range: 1..47 nH, values: E12}
  C: {tolerance: [5%, 0.1 pF], esr: 0.25 ohm, range: 0.3..47 pF, values: E12}
solver: {maximize: yield}
