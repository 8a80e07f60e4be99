# Goal met: VSWR 1.658 at worst, against 2.
load: ../../circuits/data/hf_wire.s1p
band: [7..7.2 MHz, 14..14.35 MHz]
goals:
  - vswr: 2.0
network:
  - shunt: {C: 390 pF, name: C1}
  - series: {L: 763.0135113533879 nH, name: L1}
  - shunt: {C: 270 pF, name: C2}
parts:
  L: {max_current: 4 A, max_power: 3 W, q: 150.0, range: 100 nH..20 uH}
  C: {tolerance: 5%, max_voltage: 500 V, q: 1000.0, range: 10 pF..2.2 nF, values: E12}
power: 100 W
