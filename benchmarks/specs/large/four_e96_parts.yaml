# The best four E96 parts for two bands. The load is simulated.
load: ../../../circuits/data/dual_band.s1p
band: [824..960 MHz, 1710..1990 MHz]
goals:
  - insertion_loss: 0.1 dB
network:
  - search: {max_parts: 4}
parts:
  L: {range: 0.1..200 nH, q: 50, values: E96}
  C: {range: 0.05..200 pF, esr: 0.3 ohm, values: E96}
