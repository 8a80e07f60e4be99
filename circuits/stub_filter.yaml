# A low-pass of three open stubs, with their tees and open ends, on a board whose etch, height and
# permittivity vary. The result has the copper as a drawing and as DXF.
load: 50 ohm
goals:
  - {return_loss: 15 dB, band: 0.1..3 GHz}
  - {rejection: 30 dB, band: 5.7..6.3 GHz}
substrate: {er: 3.66 +- 0.05, height: 20 mil +- 5%, etch: 20 um, thickness: 35 um, loss_tangent: 0.0037}
network:
  - shunt: {stub: open, width: 0.3..2 mm, length: 2..9 mm, name: outer}
  - microstrip: {width: 0.2 mm, length: 3..12 mm, name: line}
  - shunt: {stub: open, width: 0.3..2 mm, length: 2..9 mm}
  - microstrip: {width: 0.2 mm, length: same as line}
  - shunt: {stub: open, width: same as outer, length: same as outer}
