# Goal met: return loss 33.13 dB at worst, against 25 dB.
load: {parallel: [{R: 120 ohm}, {C: 0.35 pF}]}
band: 5.725..5.875 GHz
goals:
  - return_loss: 25 dB
network:
  - shunt: {stub: open, name: ST1, width: 1.1 mm, length: 3.2656361243909426 mm}
  - microstrip: {name: TL1, width: 0.1500000000240368 mm, length: 3.6897384904557916 mm}
substrate: {er: 3.66, height: 0.508 mm, thickness: 0.035 mm, loss_tangent: 0.0037}
