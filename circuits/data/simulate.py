"""Writes the simulated data that the examples use. Run it from anywhere: python simulate.py"""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
random = np.random.default_rng(7)


def write_load(name, what, f, z, noise=2e-4):
    s = (z - 50) / (z + 50) + noise * (random.standard_normal(len(f)) + 1j * random.standard_normal(len(f)))
    rows = [f"{x / 1e6:.6g} {v.real:.6f} {v.imag:.6f}" for x, v in zip(f, s, strict=True)]
    header = [f"! SIMULATED, not measured: {what}", "! Made by simulate.py", "# MHz S RI R 50"]
    (HERE / name).write_text("\n".join(header + rows) + "\n")


def resonator(f, ohms, f0, q):
    return ohms * (1 + 1j * q * (f / f0 - f0 / f))


def with_feed(f, z, henries, farads):
    w = 2 * np.pi * f
    return 1j * w * henries + 1 / (1 / z + 1j * w * farads)


f = np.linspace(768e6, 968e6, 201)
write_load(
    "antenna_868.s1p", "an 868 MHz PCB antenna", f, with_feed(f, resonator(f, 21, 905e6, 5.5), 1e-9, 0.8e-12)
)
f = np.linspace(2e9, 3e9, 201)
write_load(
    "chip_2g4.s1p", "a 2.4 GHz chip antenna", f, with_feed(f, resonator(f, 14, 2.56e9, 14), 0.4e-9, 0.5e-12)
)
f = np.linspace(0.6e9, 2.2e9, 641)
two_modes = 1 / (1 / resonator(f, 16, 0.93e9, 13) + 1 / resonator(f, 30, 1.93e9, 9))
write_load("dual_band.s1p", "a dual-band cellular antenna", f, with_feed(f, two_modes, 1.5e-9, 0.6e-12))


f = np.linspace(768e6, 968e6, 201)
in_hand = with_feed(f, resonator(f, 27, 893e6, 4.4), 1e-9, 0.8e-12)
write_load("antenna_868_hand.s1p", "the 868 MHz PCB antenna, held in a hand", f, in_hand)
f = np.linspace(5e6, 16e6, 441)
wire = 1 / (1 / resonator(f, 28, 7.32e6, 8) + 1 / resonator(f, 95, 13.7e6, 7))
write_load("hf_wire.s1p", "a wire antenna for the 40 m and 20 m bands", f, with_feed(f, wire, 0.2e-6, 20e-12))
