"""The files of a match's result folder."""

import json
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from rfopt.matching.result import Match
from rfopt.matching.traces import exported_frequencies, matched_s, network_s
from rfopt.measured.measurement import Measurement
from rfopt.report.match_facts import verdict
from rfopt.report.match_json import match_document
from rfopt.report.touchstone import measurement_text, touchstone_text
from rfopt.spec.writing import saved_name, spec_text

MATCH_COST = "Cost (dB² short of the goal)"


def json_text(document: Any) -> str:
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def match_files(match: Match, title: str, folder: Path) -> dict[str, bytes | str]:
    from rfopt.report.figures import png
    from rfopt.report.history_plot import draw_history
    from rfopt.report.match_plot import draw_match

    files: dict[str, bytes | str] = {"match.png": png(partial(draw_match, match, title))}
    if len(match.history) > 1:
        files["convergence.png"] = png(partial(draw_history, match.history, MATCH_COST, True))
    files |= _design_files(match, folder) | _touchstone_files(match)
    return files | {"result.json": json_text(match_document(match))}


def _design_files(match: Match, folder: Path) -> dict[str, str]:
    unsaved: list[Measurement] = []
    files = {"design.yaml": spec_text(match.built, folder, verdict(match.design), unsaved)}
    if match.is_assumed:
        heading = "The spec that rfopt assumed. Edit it, and run: rfopt match THIS_FILE"
        files |= _assumed_spec(spec_text(match.problem, folder, heading, unsaved), folder)
    return files | {saved_name(data, unsaved): measurement_text(data) for data in unsaved}


def _assumed_spec(text: str, folder: Path) -> dict[str, str]:
    """As spec.yaml, unless that holds another spec, which the user may have edited."""
    paths = (folder / ("spec.yaml" if n == 1 else f"spec-{n}.yaml") for n in count(1))
    return {
        next(path for path in paths if not path.exists() or path.read_bytes() == text.encode()).name: text
    }


def _touchstone_files(match: Match) -> dict[str, str]:
    f = exported_frequencies(match)
    files = {
        "network.s2p": touchstone_text(f, network_s(match, f), "Simulated by rfopt. Port 1 faces the source.")
    }
    for index, (state, s) in enumerate(matched_s(match, f).items(), 1):
        comment = "Simulated by rfopt: the network with its load" + (
            f" in the state {state!a}." if state else "."
        )
        files["matched.s1p" if index == 1 else f"matched_state_{index}.s1p"] = touchstone_text(f, s, comment)
    return files
