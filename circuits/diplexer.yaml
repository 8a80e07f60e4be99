# One antenna port split between the 2 m and 70 cm bands, by a low-pass and a high-pass ladder.
ports: {antenna: 50 ohm, vhf: 50 ohm, uhf: 50 ohm}
goals:
  - {return_loss: 20 dB, band: [144..148 MHz, 430..440 MHz]}
  - {insertion_loss: 0.4 dB, to: vhf, band: 144..148 MHz}
  - {insertion_loss: 0.4 dB, to: uhf, band: 430..440 MHz}
  - {isolation: 25 dB, from: vhf, to: uhf, band: [144..148 MHz, 430..440 MHz]}
circuit:
  - nodes: [antenna, vhf]
    network: [{series: {L: tune}}, {shunt: {C: tune}}, {series: {L: tune}}]
  - nodes: [antenna, uhf]
    network: [{series: {C: tune}}, {shunt: {L: tune}}, {series: {C: tune}}]
parts:
  L: {range: 5..200 nH, q: 100}
  C: {range: 1..100 pF, esr: 0.1 ohm}
