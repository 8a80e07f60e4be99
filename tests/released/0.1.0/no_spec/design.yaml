# Goal met: return loss 27.56 dB at worst, against 20 dB.
load: ../../circuits/data/antenna_868.s1p
band: 863..870 MHz
goals:
  - return_loss: 20 dB
network:
  - shunt: {C: 4.7 pF, name: C1}
  - series: {L: 5.6 nH, name: L1}
parts:
  L: {q: 50.0, range: 0.1..300 nH, values: E24}
  C: {q: 200.0, range: 0.1..300 pF, values: E24}
