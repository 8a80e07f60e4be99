"""The manual's snippets pass mypy, and a slip does not."""

import re
from pathlib import Path

from helpers import ROOT
from mypy import api


def test_the_snippets_for_users_are_typed_and_a_misspelt_metric_is_caught(monkeypatch):
    pages = {"python": "", "fitting": "", "slip": 'import rfopt\nrfopt.Goal("return_los", 20)\n'}
    for name, text in pages.items():
        text = text or "".join(
            re.findall(r"^```python\n(.*?)^```", (ROOT / f"docs/{name}.md").read_text("utf-8"), re.M | re.S)
        )
        Path(f"page_{name}.py").write_text(text, "utf-8")
    files = [str(path.resolve()) for path in Path().glob("page_*.py")]
    monkeypatch.chdir(ROOT)  # for its configuration and its cache
    errors = [
        line for line in api.run(["--allow-untyped-defs", *files])[0].splitlines() if ": error:" in line
    ]
    assert len(errors) == 1, "\n".join(errors)
    assert "page_slip.py:2" in errors[0]
