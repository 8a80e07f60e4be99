# A 2.4 GHz low-noise amplifier. The FET alone can oscillate; with no stability goal, rfopt requires
# stability over the file's whole range, and tunes the resistors for it. The FET is simulated.
load: 50 ohm
band: 2400..2484 MHz
goals:
  - gain: 13 dB
  - noise_figure: 2 dB
  - return_loss: 8 dB
  - output_return_loss: 10 dB
network:
  - series: {C: 22 pF, name: DC_block}
  - shunt: {L: tune}
  - series: {L: tune}
  - block: data/fet.s2p
  - shunt: {R: 20..5000 ohm}
  - series: {R: 1..100 ohm}
  - series: {L: tune}
parts:
  L: {range: 0.5..50 nH, q: 60}
  C: {range: 0.3..50 pF, esr: 0.25 ohm}
