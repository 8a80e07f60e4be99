from pathlib import Path

import pytest
from helpers import run, run_json

ROWS = [(0.5, 1000.25, 3), (1.5, 2000.25, 1), (2.5, 3000.25, 4), (3.5, 4000.25, 1)]
LINE = {"slope": 1000, "intercept": 500.25}


def table(separator=",", header=("time", "level", "other"), cell=str):
    return "".join(separator.join(row) + "\n" for row in [header, *(map(cell, row) for row in ROWS)])


def with_comma(number):
    return str(number).replace(".", ",")


FORMS = {
    "csv": table(),
    "tsv": table("\t"),
    "spaces": table("   "),
    "semicolons and decimal commas": table(";", cell=with_comma),
    "spaces and decimal commas": table(" ", cell=with_comma),
    "quoted decimal commas": table(cell=lambda number: f'"{with_comma(number)}"'),
    "thousands": table(cell=lambda number: f'"{number:,}"'),
    "german thousands": table(";", cell=lambda number: f"{number:,}".translate(str.maketrans(",.", ".,"))),
    "titles and a footer": "Bench 3, run 2\nPoints,4\n\n" + table() + "\nEND\n",
    "units in the header": table(header=("Time (s)", "Level [V]", "other")),
    "units after spaces": table(" ", header=("Time (s)", "Level [V]", "other")),
    "a row of units": table(header=("time", "level", "other\ns,V,-")),
    "a commented header": "# " + table(" "),
    "trailing separators": table().replace("\n", ",\n") + ",,,\n",
    "a separator hint": "sep=;\n" + table(";"),
    "utf-16": table("\t").replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_tables_as_they_are_saved(form):
    text = FORMS[form]
    Path("data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    found = run_json("fit", "data.csv", "--model", "line", "--x", "time", "--y", "level")
    assert (found["values"], found["points"]) == (pytest.approx(LINE), 4)


@pytest.mark.parametrize("model", ["level = slope*time + intercept", "Level = slope*time + intercept"])
def test_a_formula_names_its_columns(model):
    Path("data.csv").write_text(table())
    assert run_json("fit", "data.csv", "--model", model)["values"] == pytest.approx(LINE)


def test_two_columns_need_no_names():
    Path("data.txt").write_text("".join(f"{x} {y}\n" for x, y, _ in ROWS))
    assert (
        run("fit", "data.txt", "--model", "slope*x + intercept", "--start", "slope=1k", "--animate").exit_code
        == 0
    )
    assert {path.name for path in Path("results/data-fit").iterdir()} >= {
        "fit.png",
        "descent.gif",
        "result.json",
    }


def test_rows_with_empty_cells_are_counted():
    Path("data.csv").write_text("x,y\n1,\n2,4\n,5\n3,6\n4,N/A\n5,10\n")
    found = run_json("fit", "data.csv", "--model", "line")
    assert found["points"] == 3
    assert "3 rows with empty cells are left out (line 2, 4, 6)" in found["warnings"][0]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("x,y\n1,2\n2,oops\n3,6\n4,8\n", "line 3"),
        ("x,y\n1,oops\n2,4\n3,6\n4,8\n", "line 2"),
        ("x,y\n1,2\n2,4,5\n3,6\n", "line 3"),
        ("x;y\n1;1,234\n2;2,468\n3;3,702\n", "two ways"),
        ("a,b,c\n1,2,3\n2,3,5\n3,4,4\n", "several columns"),
        ("x,y\n", "no data"),
    ],
)
def test_what_is_ambiguous_is_refused(text, said):
    Path("data.csv").write_text(text)
    assert said in run_json("fit", "data.csv", "--model", "line")["error"]
