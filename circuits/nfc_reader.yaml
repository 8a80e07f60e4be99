# A 13.56 MHz reader: a balanced driver, an EMC filter, matching capacitors, and a coil with a tag nearby.
# The driver should see 25 ohm. The port `tag` is the tag's chip.
ports:
  driver: {nodes: [tx1, tx2], impedance: 25 ohm}
  tag: 2 kohm
band: 13.5..13.62 MHz
goals:
  - return_loss: 15 dB
  - insertion_loss: 4 dB
circuit:
  - {nodes: [tx1, a], L: 330 nH, q: 30}
  - {nodes: [tx2, b], L: 330 nH, q: 30}
  - {nodes: [a, gnd], C: 330 pF}
  - {nodes: [b, gnd], C: 330 pF}
  - {nodes: [a, c], C: 10..1000 pF, name: C_series}
  - {nodes: [b, d], C: 150 pF}
  - {nodes: [c, d], C: 5..500 pF, name: C_parallel}
  - {nodes: [c, d], L: 1.2 uH, esr: 3 ohm, name: Reader}
  - {nodes: [tag, gnd], L: 2.5 uH, esr: 3 ohm, name: Tag}
  - {nodes: [tag, gnd], C: 55 pF}
  - {couple: [Reader, Tag], k: 0.08}
