# A shorted stub and a line, tuned by gradient descent alone.
load: 35-60j ohm
band: 1.296 GHz
network:
  - shunt: {stub: short, z0: 50 ohm, degrees: 70 in 5..175, at: 1.296 GHz}
  - line: {z0: 50 ohm, degrees: 20 in 0..180, at: 1.296 GHz}
solver: {method: gradient-descent}
