# A board that has been built twice. rfopt learns its launch, copper and parts from both measurements, and
# proposes the third build. The measurements are simulated.
band: 2400..2484 MHz
goals:
  - return_loss: 11 dB
parts: {package: 0402}
network:
  - search: {pads: [shunt, series, shunt]}
builds:
  - {fitted: [empty, link, empty], measured: data/build_1.s1p}
  - {fitted: [5.6 nH, 1.1 pF, 0.8 pF], measured: data/build_2.s1p}
