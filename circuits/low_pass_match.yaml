# A transmitter's output: match 18+6j ohm to 50 ohm, and hold down the second and third harmonics.
source: 18+6j ohm
load: 50 ohm
goals:
  - {return_loss: 25 dB, band: 430..440 MHz}
  - {insertion_loss: 0.8 dB, band: 430..440 MHz}
  - {rejection: 35 dB, band: [860..880 MHz, 1290..1320 MHz]}
network:
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {parallel: [{L: tune}, {C: tune}]}
  - shunt: {C: tune}
parts:
  L: {range: 1..100 nH, q: 70}
  C: {range: 0.5..100 pF, esr: 0.15 ohm}
