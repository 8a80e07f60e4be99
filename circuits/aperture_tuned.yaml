# A small antenna covers four cellular bands with a three-throw switch on its tuning leg. rfopt picks each
# throw's part, the fixed match at the feed and every band's setting together. The antenna is simulated.
ports: {feed: 50 ohm}
goals:
  - efficiency: 45%
modes:
  b12: {band: 699..746 MHz}
  b20: {band: 791..862 MHz}
  b5: {band: 824..894 MHz}
  b8: {band: 880..960 MHz}
circuit:
  - {nodes: [feed, gnd], C: tune}
  - {nodes: [feed, leg], antenna: data/tunable_antenna.s2p, radiation_efficiency: 75%}
  - {nodes: [leg, gnd], switch: [any, any, any], ron: 1.2 ohm, coff: 0.12 pF, max_voltage: 45 V}
parts:
  L: {range: 1..68 nH, q: 60}
  C: {range: 0.2..33 pF, esr: 0.2 ohm}
power: 2 W
