# Parts on the ports of a layout, as a field solver exports it: port 1 is the feed, 2 and 3 are the pads
# on each side of a gap, and 4 is at the antenna. The layout and the antenna are simulated.
ports: {feed: 50 ohm}
band: 2420..2460 MHz
goals:
  - return_loss: 15 dB
  - efficiency: 90%
circuit:
  - {nodes: [feed, near, far, chip], block: data/layout.s4p}
  - {nodes: [chip], antenna: data/chip_2g4.s1p}
  - {nodes: [near, gnd], part: any}
  - {nodes: [near, far], part: any}
  - {nodes: [far, gnd], part: any}
parts:
  L: {range: 0.5..30 nH, q: 60}
  C: {range: 0.2..30 pF, esr: 0.2 ohm}
