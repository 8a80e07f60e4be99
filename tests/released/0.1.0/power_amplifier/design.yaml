# All 3 goals met. The closest is rejection 45.53 dB at worst, against 45 dB.
source: {table: {860 MHz: 4.6+2.1j ohm, 915 MHz: 4.2+1.6j ohm, 960 MHz: 3.9+1.1j ohm, 1.9 GHz: 2.5-4j ohm}, conjugate: true}
load: 50 ohm
band: 902..928 MHz
goals:
  - return_loss: 20 dB
  - insertion_loss: 0.8 dB
  - rejection: 45 dB
    band: 1.804..1.856 GHz
network:
  - series: {L: 1.6595612613001652 nH, name: L1}
  - shunt: {C: 13.623288708015922 pF, name: C1}
  - series: {L: 3.0678866308550813 nH, name: L2}
  - shunt: {series: [{L: 2.1846126960506593 nH, name: L_trap}, {C: 3.476081438027312 pF, name: C_trap}]}
  - series: {C: 100 pF, name: DC_block}
parts:
  L: {q: 90.0, range: 0.3..30 nH}
  C: {esr: 0.1 ohm, range: 0.3..47 pF}
power: 10 W
