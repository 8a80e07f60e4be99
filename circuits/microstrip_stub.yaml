# An open stub and a line on a 20 mil board, tuned in millimetres. The load is an equivalent circuit.
load: {parallel: [{R: 120 ohm}, {C: 0.35 pF}]}
band: 5725..5875 MHz
goals:
  - return_loss: 25 dB
substrate: {er: 3.66, height: 20 mil, thickness: 35 um, loss_tangent: 0.0037}
network:
  - shunt: {stub: open, width: 1.1 mm, length: 4 mm in 1..15 mm}
  - microstrip: {width: 1.1 mm in 0.15..3 mm, length: 5 mm in 1..15 mm}
