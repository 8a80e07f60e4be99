# An 868 MHz antenna behind an L-section with rough values. The load is simulated.
load: data/antenna_868.s1p
band: 865..870 MHz
goals:
  - return_loss: 30 dB
network:                    # from the source to the load
  - shunt: {C: tune 1.5 pF}
  - series: {L: tune 2.2 nH}
parts:
  L: {range: 0.5..50 nH, q: 60}
  C: {range: 0.2..50 pF, esr: 0.2 ohm}
