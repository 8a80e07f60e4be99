"""Specs as people type them."""

import json
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from helpers import CIRCUITS, ROOT, after, run
from ruamel.yaml import YAML

import rfopt
from rfopt.circuit.board import Board
from rfopt.grammar import read_node
from rfopt.spec.document import read_document

CLEAN = "load: 20 ohm\nband: 300 MHz\nnetwork:\n  - shunt: {C: 12 pF}\n  - series: {L: 13 nH}\n"
W = 2 * np.pi * 300e6
Z_IN = 1 / (1j * W * 12e-12 + 1 / (20 + 1j * W * 13e-9))


def check(content):
    Path("a.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return rfopt.check("a.yaml")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.upper(),
        CLEAN.lower(),
        CLEAN.replace("20 ohm", "20Ω"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("13 nH", "0.013 µH").encode("cp1252"),
        CLEAN.replace(" ", "\u00a0").replace("20\u00a0ohm", "“20 Ω”"),
        CLEAN.replace("{L: 13 nH}", "\n      L: 13,0 nH"),
        "---\n" + CLEAN.replace("{C: 12 pF}", "{<<: {C: 1 pF}, C: 12p}") + "parts:\n",
    ],
)
def test_each_form_gives_the_same_result(content):
    assert after(check(content)) == pytest.approx(-20 * np.log10(abs((Z_IN - 50) / (Z_IN + 50))))


@pytest.mark.parametrize("name", ["0402", "no", "1e3", "1_000"])
def test_a_name_stays_as_it_is_written(name):
    result = check(CLEAN.replace("12 pF", f"12 pF, name: {name}"))
    assert rfopt.check(result.save("out") / "design.yaml").network[0].part.name == name


@pytest.mark.parametrize(
    "style", [{"separators": (",", ":")}, {"indent": "\t"}, {"separators": (",", "\n:")}]
)
def test_valid_json_is_a_valid_spec(style):
    name = "C“1”\U0001f4e1"
    network = [{"shunt": {"C": 12e-12, "name": name}}, {"series": {"L": 13e-9}}]
    text = json.dumps({"load": "20", "band": 300_000_000, "network": network}, **style)
    Path("a.json").write_text(text)
    assert read_document(Path("a.json")).data["network"][0]["shunt"]["name"] == name
    assert after(check(text.replace(json.dumps(name), '"C1"'))) == pytest.approx(after(check(CLEAN)))


def test_a_windows_path_is_found():
    Path("new").mkdir()
    Path("new/t.s1p").write_text("# MHz Z RI R 1\n100 20 0\n500 20 0\n")
    assert after(check(CLEAN.replace("20 ohm", r".\new\t.s1p"))) == pytest.approx(after(check(CLEAN)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("network", "netwrk", "line 3: .*Did you mean 'network'"),
        ("shunt", "shnut", "line 4: .*Did you mean 'shunt'"),
        ("13 nH", "13", "line 5: 13 H is far too large.*13 nH"),
        ("300 MHz", "300", "line 2: .*write the band's unit"),
        ("13 nH", "13,5 nH", "line 5: inside brackets, the comma"),
        ("300 MHz", "[290, 300 MHz]", "line 2: '290' has no unit"),
        ("L: 13", "L:13", "line 5: .*space after the colon"),
        ("13 nH", "13 pF", "line 5: '13 pF' is not an inductance"),
        ("  - series", "\t- series", "line 5: .*tab"),
        ("band:", "load: 50\nband:", "line 2: 'load' is given twice"),
        ("20 ohm", "gone.s1p", "line 1: .*gone.s1p does not exist"),
        ("20 ohm", "sweep.xlsx", "line 1: .*Save its sheet as CSV"),
    ],
)
def test_a_slip_is_named_with_its_line(old, new, message):
    with pytest.raises(rfopt.InputError, match=f"a.yaml, {message}"):
        check(CLEAN.replace(old, new))


def test_a_normalized_problem_is_not_taken_for_a_slip():
    text = "source: 1\nload: 0.5\nband: 1 rad/s\nnetwork: [{shunt: {C: 1}}, {series: {L: 0.5}}]"
    assert after(check(text)) > 200


def test_a_spread_in_percent_may_follow_a_negative_value():
    launch = read_node(Board, {"launch": "-20 ps +- 10%"}, Path()).launch
    assert (launch, launch.spread) == pytest.approx((-20e-12, 2e-12), abs=0, rel=1e-12)


def test_another_file_is_read_with_the_port_extension_of_the_spec():
    Path("b.s1p").write_text("# GHz S RI R 50\n1 0.5 0\n")
    spec = {"load": {"file": "a.s1p", "delay": "250 ps"}, "source": 50 / 3, "band": "1 GHz", "network": []}
    assert after(rfopt.check(spec, load="b.s1p")) > 200
    assert after(rfopt.check(spec | {"load": "b.s1p"}, overrides={"load.delay": "250 ps"})) > 200


def test_the_published_schema_is_current_takes_every_example_and_refuses_a_slip():
    schema = json.loads(run("schema").stdout)
    assert schema == json.loads((ROOT / "docs/spec.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    validator, load = jsonschema.Draft202012Validator(schema), YAML(typ="safe").load
    for path in CIRCUITS.glob("*.yaml"):
        validator.validate(load(path))
    assert validator.is_valid(load(CLEAN))
    for old, new in [("network", "netwrk"), ("L:", "H:"), ("load", "source")]:
        assert not validator.is_valid(load(CLEAN.replace(old, new)))
