# The spec that rfopt assumed. Edit it, and run: rfopt match THIS_FILE
load: ../../circuits/data/antenna_868.s1p
band: 863..870 MHz
goals:
  - return_loss: 20 dB
network:
  - search: {max_parts: 3}
parts:
  L: {q: 50.0, range: 0.1..300 nH, values: E24}
  C: {q: 200.0, range: 0.1..300 pF, values: E24}
