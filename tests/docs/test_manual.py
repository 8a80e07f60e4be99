"""Runs each page's commands, specs and snippets in order, and checks its links and tables."""

import re
import shutil
from unittest import mock

import pytest
from helpers import CIRCUITS, ROOT, run_page

import rfopt
from rfopt import limits
from rfopt.circuit.parts import PART_KINDS
from rfopt.goals.metrics import METRICS
from rfopt.solvers.table import SOLVERS
from rfopt.spec.schema import spec_schema

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_everything_on_the_page_runs(name):
    shutil.copytree(CIRCUITS, "circuits")

    with mock.patch.dict(METRICS), mock.patch.dict(PART_KINDS), mock.patch.dict(SOLVERS):
        run_page(text_of(name))


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / (file or name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_manual_names_every_key_public_name_example_and_limit():
    keys = set(re.findall(r"'(\w+)': \{'(?:type|anyOf|enum)", str(spec_schema())))
    keys -= {"items", "additionalProperties", *spec_schema()["$defs"]}
    assert {
        key
        for key in keys
        if not re.search(
            rf"\b{key}\b", "".join(map(text_of, ("spec.md", "circuits.md", "modes.md", "amplifiers.md")))
        )
    } == set()
    assert {name for name in rfopt.__all__ if name not in text_of("python.md")} == set()
    assert {
        path.name for path in CIRCUITS.glob("*.yaml") if path.name not in text_of("first-match.md")
    } == set()
    counts = [value for name, value in vars(limits).items() if name.isupper() and "BYTES" not in name]
    assert [count for count in counts if f" {count:,}" not in text_of("files.md")] == []
