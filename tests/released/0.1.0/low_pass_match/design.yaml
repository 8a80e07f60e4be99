# All 3 goals met. The closest is rejection 35.49 dB at worst, against 35 dB.
source: 18+6j ohm
load: 50 ohm
goals:
  - return_loss: 25 dB
    band: 430..440 MHz
  - insertion_loss: 0.8 dB
    band: 430..440 MHz
  - rejection: 35 dB
    band: [860..880 MHz, 1.29..1.32 GHz]
network:
  - series: {L: 7.972003781694303 nH, name: L1}
  - shunt: {C: 15.217212031793465 pF, name: C1}
  - series: {parallel: [{L: 15.401273189473026 nH, name: L2}, {C: 1.8986035588023993 pF, name: C2}]}
  - shunt: {C: 6.272963779694182 pF, name: C3}
parts:
  L: {q: 70.0, range: 1..100 nH}
  C: {esr: 0.15 ohm, range: 0.5..100 pF}
