"""Writes the simulated data that the examples use. Run it from anywhere: python simulate.py"""

from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
random = np.random.default_rng(7)


def header(what, form):
    return [f"! SIMULATED, not measured: {what}", "! Made by simulate.py", f"# MHz S {form} R 50"]


def write_load(name, what, f, z, noise=2e-4):
    s = (z - 50) / (z + 50) + noise * (random.standard_normal(len(f)) + 1j * random.standard_normal(len(f)))
    rows = [f"{x / 1e6:.6g} {v.real:.6f} {v.imag:.6f}" for x, v in zip(f, s, strict=True)]
    (HERE / name).write_text("\n".join(header(what, "RI") + rows) + "\n")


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


def write_transistor(name, what, f):
    """A FET's small-signal circuit. Its noise is that of Pospieszalski's model, without the feedback."""
    jw = 2j * np.pi * f
    cgs, rgs, cgd, gm, gds, cds = 1.4e-12, 3.5, 0.06e-12, 0.11, 1 / 170, 0.3e-12
    gate = 1 / (1 + jw * cgs * rgs)
    y = np.array([[jw * (cgs * gate + cgd), -jw * cgd], [gm * gate - jw * cgd, gds + jw * (cds + cgd)]])
    y = 50 * np.moveaxis(y, 2, 0)
    s = np.linalg.solve(np.eye(2) + y, np.eye(2) - y).mT.reshape(-1, 4)
    ratio, drain = abs(jw) * cgs / gm, gds * 9  # the drain's noise is that of 9 times 290 K
    least = 1 + 2 * ratio * np.sqrt(drain * rgs + (ratio * rgs * drain) ** 2) + 2 * ratio**2 * rgs * drain
    z = np.sqrt(rgs / (drain * ratio**2) + rgs**2) - 1 / (jw * cgs)
    optimum, rn = (z - 50) / (z + 50), rgs + drain / gm**2 / abs(gate) ** 2
    rows = [
        np.column_stack(
            [f / 1e6, *(part for column in s.T for part in (abs(column), np.angle(column, True)))]
        )
    ]
    rows.append(
        np.column_stack([f / 1e6, 10 * np.log10(least), abs(optimum), np.angle(optimum, True), rn / 50])
    )
    lines = [" ".join(f"{x:.5g}" for x in row) for table in rows for row in table]
    (HERE / name).write_text("\n".join([*header(what, "MA"), *lines]) + "\n")


write_transistor("fet.s2p", "a low-noise FET, with noise parameters", np.linspace(0.2e9, 8e9, 79))


def write_network(name, what, f, z):
    """From impedance matrices, row by row. They are symmetric, so that is a two-port's order too."""
    identity = np.eye(z.shape[1])
    s = np.linalg.solve(z + 50 * identity, z - 50 * identity)
    lines = header(what, "RI")
    for x, matrix in zip(f, s, strict=True):
        rows = [" ".join(f"{v.real:.6f} {v.imag:.6f}" for v in row) for row in matrix]
        lines.append(f"{x / 1e6:.6g} " + (" " if len(rows) == 2 else "\n  ").join(rows))
    (HERE / name).write_text("\n".join(lines) + "\n")


def monopole_pair(f):
    """Two equal resonators. Their mutual impedance has the phase of the path between them."""
    own, mutual = resonator(f, 32, 2.5e9, 4) + 2, 20 * np.exp(-0.6j * f / 2.45e9)
    return np.moveaxis(np.array([[own, mutual], [mutual, own]]), 2, 0)


def layout(f):
    """Four ports joined by lossy traces. The gap between ports 2 and 3 has 40 fF across it."""
    y = np.zeros((len(f), 4, 4), complex)
    for ends, z0, delay in (([0, 1], 56, 60e-12), ([2, 3], 62, 35e-12)):
        angle = 2 * np.pi * f * delay * (0.01 + 1j)
        own, across = 1 / (z0 * np.tanh(angle)), -1 / (z0 * np.sinh(angle))
        y[:, ends, ends], y[:, ends, ends[::-1]] = own[:, None], across[:, None]
    pads = np.array([[190, -40], [-40, 190]]) * 1e-15
    y[:, 1:3, 1:3] += 2j * np.pi * f[:, None, None] * pads
    return np.linalg.inv(y)


f = np.linspace(2.2e9, 2.7e9, 51)
write_network("monopole_pair.s2p", "two closely spaced 2.4 GHz monopoles", f, monopole_pair(f))
f = np.linspace(2e9, 3e9, 21)
write_network("layout.s4p", "a feed trace with a gap between ports 2 and 3", f, layout(f))


def on_the_bench(f, fitted):
    """The chip antenna behind shunt, series and shunt pads and a 55 ps launch.

    No part is at its nominal value.
    """
    jw, z = 2j * np.pi * f, with_feed(f, resonator(f, 14, 2.56e9, 14), 0.4e-9, 0.5e-12)

    def behind_a_line(z, delay):
        tanh = np.tanh(jw * delay)
        return 50 * (z + 50 * tanh) / (50 + z * tanh)

    def part(text):
        if text in ("link", "empty"):
            return jw * 0.42e-9 if text == "link" else 1e12
        if text.endswith("pF"):
            return 1 / (jw * (float(text[:-2]) + 0.04) * 1e-12) + 0.3 + jw * 0.28e-9
        return 1 / (1 / (abs(jw) * 0.98e-9 * float(text[:-2]) * (1j + 1 / 70)) + jw * 0.06e-12)

    for index, text in reversed(list(enumerate(fitted))):
        z = z + part(text) if index == 1 else 1 / (1 / z + 1 / (part(text) + jw * 0.22e-9))
        z = behind_a_line(1 / (1 / z + jw * 0.07e-12), 3e-12)
    return behind_a_line(z, 55e-12)


f = np.linspace(2e9, 3e9, 201)
BUILDS = ["empty, link, empty", "5.6 nH, 1.1 pF, 0.8 pF", "1 pF, 1.2 nH, 1.3 nH"]
for number, fitted in enumerate(BUILDS, 1):
    reading = on_the_bench(f, fitted.split(", "))
    write_load(f"build_{number}.s1p", f"the chip antenna's board with {fitted}", f, reading, 1e-3)


def inverted_f(f):
    """Port 1 is the feed. Port 2 is the tuning leg, which is in series with the resonator."""
    y = 1 / resonator(f, 14, 1e9, 9)
    across = 2j * np.pi * f * 0.4e-12
    return np.linalg.inv(np.moveaxis(np.array([[y + across, -y], [-y, y + across]]), 2, 0))


f = np.linspace(0.6e9, 1.1e9, 101)
write_network("tunable_antenna.s2p", "a small antenna with a feed and a tuning leg", f, inverted_f(f))


def write_load_pull(name, what):
    """Power and efficiency fall with the mismatch to two optima, which turn with frequency."""
    rows = [
        f"# SIMULATED, not measured: {what}. Made by simulate.py",
        "Frequency (GHz),R,X,Pout (dBm),PAE (%)",
    ]
    for ghz in (2.3, 2.4, 2.5):
        for z in (r + 1j * x for r in (6, 9, 12, 16, 21, 27, 35) for x in range(-10, 30, 5)):
            power, efficiency = (
                abs((z - best) / (z + np.conj(best))) for best in (18 + 12j / ghz, 14 + 26j / ghz)
            )
            rows.append(
                f"{ghz},{z.real:g},{z.imag:g},{41.5 - 9 * power**1.6:.2f},{76 - 75 * efficiency**1.6:.1f}"
            )
    (HERE / name).write_text("\n".join(rows) + "\n")


write_load_pull("load_pull.csv", "a 10 W transistor at its current source")
