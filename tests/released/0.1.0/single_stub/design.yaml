# Goal met: return loss 36.80 dB at worst, against 30 dB.
load: 35-60j ohm
band: 1.296 GHz
goals:
  - return_loss: 30 dB
network:
  - shunt: {stub: short, name: ST1, z0: 50 ohm, degrees: 34.239537587592075, at: 1.296 GHz}
  - line: {name: TL1, z0: 50 ohm, degrees: 28.304156175350318, at: 1.296 GHz}
solver: {method: gradient-descent}
