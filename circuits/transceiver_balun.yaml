# A lattice balun that also matches a 915 MHz transceiver's balanced pins to a 50 ohm antenna port.
ports:
  rf: 50 ohm
  chip: {nodes: [p, n], impedance: 120-35j ohm}
band: 902..928 MHz
goals:
  - return_loss: 20 dB
  - insertion_loss: 0.5 dB
  - common_mode_rejection: 25 dB
circuit:
  - {nodes: [rf, p], L: tune}      # the low-pass arm
  - {nodes: [p, gnd], C: tune}
  - {nodes: [rf, n], C: tune}      # the high-pass arm
  - {nodes: [n, gnd], L: tune}
  - {nodes: [p, n], part: any}     # rfopt picks an inductor, a capacitor or nothing
parts:
  L: {range: 1..100 nH, q: 50}
  C: {range: 0.3..50 pF, esr: 0.2 ohm}
