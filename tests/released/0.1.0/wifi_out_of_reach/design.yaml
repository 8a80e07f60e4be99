# Goal missed: return loss 17.83 dB at worst, against 30 dB.
load: ../../circuits/data/chip_2g4.s1p
band: 2.4..2.484 GHz
goals:
  - return_loss: 30 dB
network:
  - series: {C: 0.24596919420723287 pF, name: C1}
  - series: {L: 18.472198233841986 nH, name: L1}
  - shunt: {C: 2.6389393005269254 pF, name: C2}
  - series: {L: 2.2456438823169387 nH, name: L2}
parts:
  L: {q: 50.0, range: 0.3..30 nH}
  C: {q: 200.0, range: 0.1..30 pF}
