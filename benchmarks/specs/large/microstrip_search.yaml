# Up to four printed lines and stubs for two bands. The load is simulated.
load: ../../../circuits/data/dual_band.s1p
band: [880..960 MHz, 1710..1880 MHz]
goals:
  - return_loss: 10 dB
substrate: {er: 3.66, height: 20 mil, thickness: 35 um, loss_tangent: 0.0037}
network:
  - search: {max_parts: 4, use: [line, stub], width: 0.2..3 mm}
