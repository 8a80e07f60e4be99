"""Whatever a reader is given, only a result or InputError comes out.

For a long run: pytest tests/test_fuzz.py --hypothesis-profile fuzz
"""

import json
import math
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import rfopt
from rfopt.parameters import parse_value
from rfopt.units import parse_impedance, parse_quantity

TOKENS = (
    "0 1 -1 2 .5 1,5 1e308 1e-320 1e18 1e-17 99999999999999999999 nan inf -inf 1e ² ٣ j n k M dBm % .. "
    "in tune "
    "Hz nH pF ohm # ! [ ] { } ( ) , ; : - * ** / ^ = \" ' &a *a << ~ null S Z Y G DB MA R X |Z| S21 S33 deg "
    "[Version] [Reference] [End] x a exp log series shunt L C q file states search short"
)
WORD = st.sampled_from([*TOKENS.split(), "", " ", "\t", "\n", "\n  ", "\0"]) | st.text(max_size=2)
WORDS = st.lists(WORD, max_size=8).map("".join)


@st.composite
def damaged(draw, *samples):
    """A good file with a few of its words changed."""
    words = re.findall(r"[\w.+]+|\W", draw(st.sampled_from(samples)))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(words) - 1))
        words[place] = draw(st.sampled_from(["", words[place]])) + draw(WORD | st.sampled_from(words))
    return "".join(words)


def write(name, text):
    Path(name).write_bytes(text.encode(errors="replace"))
    return name


def is_sound(result):
    return bool(json.dumps(result.to_dict(), allow_nan=False) and repr(result))


@given(WORDS, st.sampled_from(["H", "F", "Hz", "ohm", "W", "m", "dB", ""]))
def test_quantities(text, unit):
    with suppress(rfopt.InputError):
        assert math.isfinite(parse_quantity(text, unit))
    with suppress(rfopt.InputError):
        assert np.isfinite(parse_impedance(text))
    with suppress(rfopt.InputError):
        assert isinstance(parse_value(text, unit), float | rfopt.Tuned)


LUMPED = """source: 20+5j
load: {parallel: [{R: 80}, {C: 2 pF}]}
band: [0.9..1 GHz, 2 GHz]
goals: [{vswr: 2, weight: 2}, {rejection: 9 dB, band: 3 GHz}]
power: 1 W
solver: {trials: 9, seed: 1}
parts: {L: {q: 50, q_at: 1 GHz, srf: 9 GHz, tolerance: 5%, max_current: 1 A}}
network:
  - series: {L: 3 nH in 1..9 nH, name: A}
  - shunt: {series: [{C: 1 pF, esr: 1}, {L: same as A}]}
"""
LINES = """load: {states: {a: 30-9j, b: {table: {1 GHz: 9, 2 GHz: 20+3j}}}}
band: 1..2 GHz
goals: [{ripple: 1}, {noise_figure: 2}, {stability: 1}]
substrate: {er: 4, height: 1 mm, thickness: 35 um, loss_tangent: 0.02}
network:
  - line: {z0: 70, degrees: 30, at: 1 GHz, loss: 1}
  - shunt: {stub: open, width: 2 mm, length: 9 mm}
  - transformer: {turns: 2}
"""


@given(damaged(LUMPED, LINES))
def test_specs(text):
    with suppress(rfopt.InputError):
        assert is_sound(rfopt.check(write("a.yaml", text)))


TWO_PORT = "1 .1 0 2 9 .1 0 .2 0\n2 .2 9 2 8 .1 0 .2 5\n"
KEYWORDS = "[Version] 2.0\n# GHz Z RI\n[Number of Ports] 2\n[Reference] 50 75\n[Network Data]\n"


@given(
    damaged(
        "# MHz S RI R 50\n1 .1 .2\n! Port Impedance 50 1\n2 .3 -.4\n! Port Impedance 49 1\n",
        f"# GHz S MA R 50\n{TWO_PORT}1 1 .3 40 .2\n2 1 .3 50 .2\n",
        f"{KEYWORDS}{TWO_PORT}[End]\n",
    ),
    st.sampled_from(["a.s1p", "a.s2p"]),
)
def test_touchstone_files(text, name):
    with suppress(rfopt.InputError):
        assert is_sound(rfopt.inspect(write(name, text)))


@given(
    damaged(
        "Z0,75\nFreq (MHz),S11 dB,S11 deg,S21 re,S21 im\n1,-3,20,0,1\n2,-4,30,0,1\n3,-5,40,1,0\nEND\n",
        '# title\n"f";R;X\nkHz;ohm;ohm\n1,5;20;3\n2,5;21;-4\n3,5;22;5\n',
    )
)
def test_tables(text):
    with suppress(rfopt.InputError):
        assert is_sound(rfopt.inspect(write("a.csv", text)))
    with suppress(rfopt.InputError):
        assert is_sound(rfopt.fit("line", "a.csv", "2", inputs=["1"]))


@given(damaged("y = a*exp(-b*x) + c", "hypot(a, x)^2/(1 + b*x**3)") | WORDS)
def test_formulas(text):
    with suppress(rfopt.InputError):
        assert is_sound(
            rfopt.fit(text, [1, 2, 3, 4, 5], [2, 3, 5, 8, 9], method="levenberg-marquardt", max_iterations=3)
        )
