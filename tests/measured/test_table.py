"""Tables as spreadsheets save them."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfopt import InputError
from rfopt.measured.table import read_table

CLEAN = "time,volts\n1000.5,-2.25\n2000.5,3.5\n3000.5,4.75\n"
NUMBERS = [[1000.5, -2.25], [2000.5, 3.5], [3000.5, 4.75]]


def read(content):
    Path("a.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Path("a.csv"))


SAME = {
    "european": "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "spaces": CLEAN.replace(",", "   "),
    "title and footer": "Bench 3, run 2\nIFBW,1000\n\n" + CLEAN + "\nEnd of data\n",
    "header in a comment": "# " + CLEAN,
    "units below the header": CLEAN.replace("volts\n", "volts\ns,V\n"),
    "thousands marks": 'time,volts\n"1,000.5",−2.25\n"2,000.5",3.5\n"3,000.5",4.75\n',
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,\n"),
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_same_table(form):
    table = read(SAME[form])
    assert np.array([table.column(table.index(name)) for name in ("time", "volts")]).T.tolist() == NUMBERS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("3.5", "3.5x"), "line 3: '3.5x'"),
        (CLEAN.replace("1000.5", "#DIV/0!"), "line 2: '#DIV/0!'"),
        (CLEAN.replace("-2.25", "(2.25)").replace("3.5", "(3.5)") + "4,5\n", r"line 2: '\(2.25\)'"),
        ("1,(2)\n2,(3)\n3,4\n4,5\n5,6\n", r"line 1: '\(2\)'"),
        ("x;y\n1,000;2,500\n2,000;3,500\n", "two ways"),
        (CLEAN + "4000,5,6.0\n", "line 5: this row has 3 cells"),
    ],
)
def test_no_row_of_data_is_dropped_in_silence(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content).complete_rows([0, 1])


def test_rows_with_empty_cells_are_counted():
    rows, (note,) = read(CLEAN.replace("3.5", "")).complete_rows([0, 1])
    assert rows.tolist() == [True, False, True]
    assert "line 3" in note


@given(
    st.integers(0, 2**32),
    st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    st.sampled_from([".6f", ".9e", ".2f"]),
    st.sampled_from(["", "A title\n\n", "! note 1, 2\n"]),
)
def test_any_numbers_read_back_with_any_marks(seed, marks, style, title):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 7, 2)
    cells = [
        [format(n, style) for n in row] for row in random.normal(size=shape) * 10.0 ** random.integers(7)
    ]
    lines = [marks[0].join(row).replace(".", marks[1]) for row in [list("abcdef"[: shape[1]]), *cells]]
    assert read(title + "\n".join(lines)).numbers.tolist() == np.array(cells, float).tolist()
