# A fixed tuner for the 40 m and 20 m bands at 100 W, within its parts' ratings. The load is simulated.
load: data/hf_wire.s1p
band: [7.0..7.2 MHz, 14.0..14.35 MHz]
goals:
  - vswr: 2
power: 100 W
network:
  - search: {max_parts: 4}
parts:
  L: {range: 0.1..20 uH, q: 150, max_current: 4 A, max_power: 3 W}
  C: {range: 10..2200 pF, q: 1000, values: E12, tolerance: 5%, max_voltage: 500 V}
