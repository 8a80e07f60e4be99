"""The files of a match's result folder."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from rfopt.analysis.layout import layout_of
from rfopt.circuit.board import Board
from rfopt.circuit.elements import parts_alone
from rfopt.design.result import Match
from rfopt.measured.measurement import Measurement
from rfopt.report.exports.documents import json_text
from rfopt.report.exports.dxf import dxf_text
from rfopt.report.exports.match_json import match_document
from rfopt.report.exports.parts_list import bom_text
from rfopt.report.exports.spice import spice_text
from rfopt.report.exports.touchstone import measurement_text, noise_text, touchstone_text
from rfopt.report.folder import EDITED_SPEC
from rfopt.report.summary.match import MATCH_COST, match_facts, verdict
from rfopt.report.summary.modes import tuning_csv
from rfopt.report.traces import exported_frequencies, matched_s, network_noise, network_s
from rfopt.spec.writing import WITH_UNITS, saved_name, spec_text, yaml_text


def match_files(match: Match, title: str, folder: Path, plots: bool) -> dict[str, bytes | str]:
    """Made without a look at any disk. `folder` is where they will lie, resolved."""
    from rfopt.report.html import schematic_svg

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
        files |= _pictures(match, title, spec_text(match.spec, folder, "", unsaved))
    files |= {saved_name(data, unsaved): measurement_text(data) for data in unsaved}
    return files | {"result.json": json_text(match_document(match))}


def _board_text(match: Match) -> str:
    """The launch belongs to this board's connector, and not to its stack-up."""
    board = replace(match.problem.actual_board or Board(), launch=None)
    return "# As learned from builds, for another design on this stack-up.\n" + yaml_text(
        {"board": board.to_grammar(WITH_UNITS)}
    )


def _pictures(match: Match, title: str, spec: str) -> dict[str, bytes | str]:
    from rfopt.report.html import report_page
    from rfopt.report.plots.builds import draw_builds
    from rfopt.report.plots.figures import png
    from rfopt.report.plots.history import draw_history
    from rfopt.report.plots.layout import draw_layout
    from rfopt.report.plots.match import draw_match
    from rfopt.report.plots.modes import draw_modes
    from rfopt.report.plots.path import draw_paths

    network = match.design.network
    drawings = {
        "Response": partial(draw_modes if match.by_mode else draw_match, match, title),
        "Layout": partial(draw_layout, layout) if (layout := layout_of(match.built)) else None,
        "Builds": partial(draw_builds, match.round) if match.round else None,
        "What each part does": partial(draw_paths, match)
        if parts_alone(network) and not (match.problem.circuit or match.by_mode)
        else None,
        "Convergence": partial(draw_history, match.history, MATCH_COST, True)
        if len(match.history) > 1
        else None,
    }
    pictures = {heading: png(drawing) for heading, drawing in drawings.items() if drawing}
    names = {
        "Response": "match.png",
        "Convergence": "convergence.png",
        "Builds": "builds.png",
        "Layout": "layout.png",
    }
    pick = f"# Run with --pick {match.design.size}\n" if match.alternatives else ""
    page = report_page(match_facts(match), title, pictures, pick + spec, match.problem.solver.seed)
    return {name: pictures[heading] for heading, name in names.items() if heading in pictures} | {
        "report.html": page
    }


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
        comment = "Simulated by rfopt: the network with its load" + (
            f" in the state {state!a}." if state else "."
        )
        files["matched.s1p" if index == 1 else f"matched_state_{index}.s1p"] = touchstone_text(
            with_load, s, comment
        )
    return files
