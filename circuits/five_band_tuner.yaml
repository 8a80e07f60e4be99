# A T-network tuner for five amateur bands: two variable capacitors, and three coils on a switch that has to
# stand 100 W. The doublet is given as a simulated table of impedances.
load:
  table: {3.5 MHz: 24-95j, 3.7 MHz: 28-60j, 7 MHz: 95+70j, 7.2 MHz: 105+90j, 10.1 MHz: 310-240j,
    10.15 MHz: 300-250j, 14 MHz: 90-35j, 14.35 MHz: 96-5j, 21 MHz: 42+80j, 21.45 MHz: 50+105j}
goals:
  - vswr: 1.5
modes:
  80m: {band: 3.55..3.6 MHz}
  40m: {band: 7..7.2 MHz}
  30m: {band: 10.1..10.15 MHz}
  20m: {band: 14..14.35 MHz}
  15m: {band: 21..21.2 MHz}
network:
  - series: {C: 15..500 pF, adjustable: true}
  - shunt: {switch: [{L: tune}, {L: tune}, {L: tune}], ron: 0.05 ohm, coff: 1 pF, max_voltage: 1 kV}
  - series: {C: 15..500 pF, adjustable: true}
parts:
  L: {range: 0.1..30 uH, q: 150}
power: 100 W
