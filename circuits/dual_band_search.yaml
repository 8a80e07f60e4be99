# No topology yet: find the smallest ladder that holds two bands to 10 dB. The load is simulated.
load: data/dual_band.s1p
band: [880..960 MHz, 1710..1880 MHz]
goals:
  - return_loss: 10 dB
network:
  - search: {max_parts: 5}
parts:
  L: {range: 0.5..100 nH, q: 50}
  C: {range: 0.2..100 pF, esr: 0.3 ohm}
