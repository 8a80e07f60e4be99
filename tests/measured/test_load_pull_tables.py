"""The columns of a load-pull table. All data here is simulated."""

from pathlib import Path

import numpy as np
import pytest

from rfopt import InputError
from rfopt.measured.load_pull import read_load_pull

LOADS = np.array([0.5, 0.5j, -0.3 - 0.3j])


def read(text):
    Path("a.csv").write_text(text)
    return read_load_pull(Path("a.csv"), ["pout"], 50)


@pytest.mark.parametrize(("unit", "in_degrees"), [("deg", True), ("Grad", True), ("rad", False)])
def test_the_angle_is_in_the_unit_of_its_heading(unit, in_degrees):
    rows = "".join(f"{abs(load)},{np.angle(load, in_degrees)},30\n" for load in LOADS)
    (points,) = read(f"gamma_mag,gamma_phase ({unit}),pout\n{rows}").points
    assert points.reflections == pytest.approx(LOADS)


def test_a_table_with_no_complete_row_is_refused():
    with pytest.raises(InputError, match="every row has an empty cell"):
        read("R,X,pout\n10,,30\n,5,31\n,7,32\n")
