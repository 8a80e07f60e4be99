# All 4 goals met. The closest is output return loss 10.16 dB at worst, against 10 dB.
load: 50 ohm
band: 2.4..2.484 GHz
goals:
  - gain: 13 dB
  - noise_figure: 2 dB
  - return_loss: 8 dB
  - output_return_loss: 10 dB
network:
  - series: {C: 22 pF, name: DC_block}
  - shunt: {L: 1.59343306356052 nH, name: L1}
  - series: {L: 0.8738747357312264 nH, name: L2}
  - block: ../../circuits/data/fet.s2p
    name: U1
  - shunt: {R: 5 kohm, name: R1}
  - series: {R: 70.7433477781622 ohm, name: R2}
  - series: {L: 3.326913008667052 nH, name: L3}
parts:
  L: {q: 60.0, range: 0.5..50 nH}
  C: {esr: 0.25 ohm, range: 0.3..50 pF}
