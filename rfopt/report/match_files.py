"""The files of a match's result folder."""

import re
from dataclasses import replace
from pathlib import Path

from rfopt.analysis.layout import Layout, layout_of
from rfopt.circuit.board import Board
from rfopt.design.result import Match
from rfopt.measured.measurement import Measurement
from rfopt.report.exports.documents import json_text
from rfopt.report.exports.dxf import dxf_text
from rfopt.report.exports.match_json import match_document
from rfopt.report.exports.parts_list import bom_text
from rfopt.report.exports.spice import spice_text
from rfopt.report.exports.touchstone import measurement_text, noise_text, touchstone_text
from rfopt.report.folder import EDITED_SPEC
from rfopt.report.html import report_page, schematic_svg
from rfopt.report.summary.match import match_facts
from rfopt.report.summary.modes import tuning_csv
from rfopt.report.summary.verdict import verdict
from rfopt.report.traces import exported_frequencies, matched_s, network_noise, network_s
from rfopt.spec.writing import WITH_UNITS, saved_name, spec_text, yaml_text
lazy from rfopt.report.plots.pictures import match_pictures

# By their section in the report. Any other picture is in the report alone.
PICTURE_FILES = {
    "Response": "match.png",
    "Convergence": "convergence.png",
    "Builds": "builds.png",
    "Layout": "layout.png",
}


def match_files(match: Match, title: str, folder: Path, plots: bool) -> dict[str, bytes | str]:
    """Reads and writes nothing, so a worker can make them. `folder` is their resolved destination."""
    unsaved: list[Measurement] = []
    files: dict[str, bytes | str] = {
        "design.yaml": spec_text(match.built, folder, verdict(match), unsaved),
        "schematic.svg": schematic_svg(match.design.printed, match.built.terminals),
        "bom.csv": bom_text(match.built, match.design),
        **(_files_of_modes(match) if match.by_mode else _files_of_one_setting(match)),
    }
    if match.is_assumed:
        heading = "The spec that rfopt assumed. Edit it, and run: rfopt match THIS_FILE"
        files[EDITED_SPEC] = spec_text(match.spec, folder, heading, unsaved)
    if match.round:
        files["board.yaml"] = _board_text(match)
    if layout := layout_of(match.built):
        files["layout.dxf"] = dxf_text(layout)
    if plots:
        files |= _report_files(match, layout, title, spec_text(match.spec, folder, "", unsaved))
    files |= {saved_name(data, unsaved): measurement_text(data) for data in unsaved}
    return files | {"result.json": json_text(match_document(match))}


def _board_text(match: Match) -> str:
    """The launch belongs to this board's connector, and not to its stack-up."""
    board = replace(match.problem.actual_board or Board(), launch=None)
    return "# As learned from builds, for another design on this stack-up.\n" + yaml_text(
        {"board": board.to_grammar(WITH_UNITS)}
    )


def _report_files(match: Match, layout: Layout | None, title: str, spec: str) -> dict[str, bytes | str]:
    pictures = match_pictures(match, layout, title)
    pick = f"# Run with --pick {match.design.size}\n" if match.alternatives else ""
    page = report_page(match_facts(match), title, pictures, pick + spec, match.problem.solver.seed)
    files = {name: pictures[section] for section, name in PICTURE_FILES.items() if section in pictures}
    return {**files, "report.html": page}


def _files_of_modes(match: Match) -> dict[str, str]:
    """A mode whose name does not suit a file goes by its number."""
    is_plain = all(re.fullmatch(r"[A-Za-z0-9][\w.-]{0,40}", name, re.ASCII) for name in match.by_mode)
    is_plain &= len({name.lower() for name in match.by_mode}) == len(match.by_mode)
    return {"tuning.csv": tuning_csv(match)} | {
        file.replace(".", f"_{name if is_plain else number}.", 1): text
        for number, (name, own) in enumerate(match.by_mode.items(), 1)
        for file, text in _files_of_one_setting(own).items()
    }


def _files_of_one_setting(match: Match) -> dict[str, str]:
    f, with_load = exported_frequencies(match), exported_frequencies(match, with_load=True)
    built, names = match.built, list(match.problem.terminals)
    order = f"Its ports are {', '.join(map(ascii, names))}." if built.circuit else "Port 1 faces the source."
    files = {
        "network.cir": spice_text(built),
        f"network.s{len(names)}p": touchstone_text(f, network_s(built, f), f"Simulated by rfopt. {order}")
        + noise_text(network_noise(built, f)),
    }
    for index, (state, s) in enumerate(matched_s(built, with_load).items(), 1):
        in_state = f" in the state {state!a}" if state else ""
        name = "matched.s1p" if index == 1 else f"matched_state_{index}.s1p"
        files[name] = touchstone_text(
            with_load, s, f"Simulated by rfopt: the network with its load{in_state}."
        )
    return files
