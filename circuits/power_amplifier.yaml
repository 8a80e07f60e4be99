# A power amplifier's output match, with a trap for the second harmonic. The table holds the load that
# the transistor wants to see, as a data sheet prints it. Its numbers are made up for this example.
source:
  table: {860 MHz: 4.6+2.1j ohm, 915 MHz: 4.2+1.6j ohm, 960 MHz: 3.9+1.1j ohm, 1900 MHz: 2.5-4j ohm}
  conjugate: true
load: 50 ohm
band: 902..928 MHz
goals:
  - return_loss: 20 dB
  - insertion_loss: 0.8 dB
  - {rejection: 45 dB, band: 1804..1856 MHz}
power: 10 W
network:
  - series: {L: tune}
  - shunt: {C: tune}
  - series: {L: tune}
  - shunt: {series: [{L: tune, name: L_trap}, {C: tune, name: C_trap}]}
  - series: {C: 100 pF, name: DC_block}
parts:
  L: {range: 0.3..30 nH, q: 90}
  C: {range: 0.3..47 pF, esr: 0.1 ohm}
