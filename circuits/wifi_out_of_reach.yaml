# Four lossy parts cannot hold this small antenna to 30 dB over the whole Wi-Fi band. rfopt gives their
# best, says that physics would allow more, and exits with status 1. The load is simulated.
load: data/chip_2g4.s1p
band: 2400..2484 MHz
network:
  - series: {C: tune}
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
parts:
  L: {range: 0.3..30 nH, q: 50}
  C: {range: 0.1..30 pF, q: 200}
