# The output of an inverse class-F amplifier, with its bias feed. The drain has to see a load inside the
# contours of its load-pull data, an open at the second harmonic and a short at the third. That needs no
# source impedance. The load-pull data is simulated.
load: 50 ohm
goals:
  - load_pull: {file: data/load_pull.csv, at_least: {Pout: 40.5, PAE: 68}}
    band: 2.38..2.42 GHz
  - {impedance: 1e6 ohm, within: 0.25, band: 4.76..4.84 GHz}
  - {impedance: 0 ohm, within: 0.25, band: 7.14..7.26 GHz}
substrate: {er: 3.66, height: 20 mil, thickness: 35 um, loss_tangent: 0.0037}
network:
  - microstrip: {width: 2.4 mm, length: 5..15 mm}
  - shunt: {stub: open, width: 0.5 mm, length: 5..8 mm, name: third}
  - microstrip: {width: 4 mm, length: 5..15 mm}
  # The bias feed is a quarter wave, bypassed at its far end. At the second harmonic it is a short.
  - shunt: {stub: short, width: 0.5 mm, length: 20.5 mm, name: bias}
  - microstrip: {width: 0.5 mm, length: 1..12 mm}
  - shunt: {stub: open, width: 1.1 mm, length: 1..18 mm}
  - series: {C: 10 pF, name: DC_block}
