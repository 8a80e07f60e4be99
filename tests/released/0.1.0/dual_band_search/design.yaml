# Goal met: return loss 11.10 dB at worst, against 10 dB.
load: ../../circuits/data/dual_band.s1p
band: [880..960 MHz, 1.71..1.88 GHz]
goals:
  - return_loss: 10 dB
network:
  - shunt: {L: 3.4884591444034125 nH, name: L1}
  - series: {C: 27.92189696739131 pF, name: C1}
  - shunt: {C: 4.016302125566948 pF, name: C2}
  - shunt: {series: [{L: 5.471104382497275 nH, name: L2}, {C: 3.140016162713477 pF, name: C3}]}
parts:
  L: {q: 50.0, range: 0.5..100 nH}
  C: {esr: 0.3 ohm, range: 0.2..100 pF}
