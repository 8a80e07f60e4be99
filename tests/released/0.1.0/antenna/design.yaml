# Goal met: return loss 34.67 dB at worst, against 30 dB.
load: ../../circuits/data/antenna_868.s1p
band: 865..870 MHz
goals:
  - return_loss: 30 dB
network:
  - shunt: {C: 4.548012783789 pF, name: C1}
  - series: {L: 5.535585871546681 nH, name: L1}
parts:
  L: {q: 60.0, range: 0.5..50 nH}
  C: {esr: 0.2 ohm, range: 0.2..50 pF}
