# An inductor under the FET's source brings the best match and the least noise together. rfopt also
# requires stability over the file's whole range. The FET is simulated.
ports: {input: 50 ohm, output: 50 ohm}
band: 2400..2484 MHz
goals:
  - gain: 13 dB
  - noise_figure: 1.2 dB
  - return_loss: 12 dB
  - output_return_loss: 10 dB
circuit:
  - {nodes: [input, gate], network: [{shunt: {L: tune}}, {series: {L: tune}}]}
  - {nodes: [[gate, source], [drain, source]], block: data/fet.s2p}
  - {nodes: [source, gnd], L: 0.05..1.5 nH, name: L_source}
  - nodes: [drain, output]
    network: [{shunt: {R: 20..5000 ohm}}, {series: {L: tune}}]
parts:
  L: {range: 0.5..50 nH, q: 60}
