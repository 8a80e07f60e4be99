# A board that has its pads already, parts that can be bought, and an antenna that has to work both in
# free space and in the hand. rfopt looks for the most boards that pass. The loads are simulated.
load:
  states: {free: data/antenna_868.s1p, hand: data/antenna_868_hand.s1p}
band: 863..870 MHz
goals:
  - return_loss: 15 dB
network:
  - search: {pads: [shunt, series, shunt]}
parts:
  L: {range: 1..47 nH, q: 50, values: E12, tolerance: [5%, 0.2 nH]}
  C: {range: 0.3..47 pF, esr: 0.25 ohm, values: E12, tolerance: [5%, 0.1 pF]}
solver: {maximize: yield}
