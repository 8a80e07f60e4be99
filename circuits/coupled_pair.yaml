# Two closely spaced antennas, matched and decoupled by a part between their feeds. They are simulated.
ports: {left: 50 ohm, right: 50 ohm}
band: 2420..2460 MHz
goals:
  - {return_loss: 15 dB, port: left}
  - {return_loss: 15 dB, port: right}
  - isolation: 20 dB
  - {efficiency: 75%, port: left}
circuit:
  - {nodes: [a, b], antenna: data/monopole_pair.s2p, radiation_efficiency: 85%}
  - {nodes: [a, x], L: tune}
  - {nodes: [b, y], L: tune}
  - {nodes: [x, y], C: tune, name: Bridge}
  - {nodes: [left, x], part: any}
  - {nodes: [right, y], part: any}
parts:
  L: {range: 0.5..30 nH, q: 60}
  C: {range: 0.1..30 pF, esr: 0.2 ohm}
