"""A problem or a network back into the spec's grammar."""

import io
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

lazy from ruamel.yaml import YAML
lazy from ruamel.yaml.comments import CommentedMap, CommentedSeq

from rfopt.circuit.deviations import LearnedLoad
from rfopt.circuit.stages import Element
from rfopt.circuit.tree import map_components
from rfopt.goals.goal import DEFAULT_GOAL
from rfopt.goals.problem import Problem
from rfopt.grammar import Style
from rfopt.measured.measurement import Measurement

# With absolute paths. Data that came from Python goes by its name.
PLAIN = Style(with_units=False, file_name=lambda data: str(data.path or data.name))
WITH_UNITS = replace(PLAIN, with_units=True)


def path_from(folder: Path, path: Path) -> str:
    """Relative where there is such a path; on Windows, another drive has none."""
    same_drive = folder.drive.lower() == path.drive.lower()
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def network_grammar(network: Sequence[Element]) -> list[Any]:
    return [element.to_grammar(PLAIN) for element in network]


def saved_name(data: Measurement, unsaved: list[Measurement]) -> str:
    if data not in unsaved:
        unsaved.append(data)
    if isinstance(data, LearnedLoad):
        return data.name
    return f"data_{unsaved.index(data) + 1}.s{data.ports}p"


def spec_text(problem: Problem, folder: Path, heading: str, unsaved: list[Measurement]) -> str:
    """A whole spec that runs from `folder`. Data with no file of its own is named, and added to `unsaved`."""

    def file_name(data: Any) -> str:
        return path_from(folder, data.path) if data.path else saved_name(data, unsaved)

    # `taken_from` leaves out the package's keys here, since it knows whether `parts` would override them.
    style = Style(with_units=True, file_name=file_name, omits_package_keys=False)
    netlist: dict[str, Any] = {
        problem.netlist_key: list(map_components(problem.netlist, problem.parts.taken_from))
    }
    functions = [goal.metric for goal in problem.goals if goal.own_metric]
    heading += "".join(f"\nThe goal {name} is a Python function, and is left out." for name in functions)
    goals = (
        problem.goals if problem.has_default_goal else [goal for goal in problem.goals if not goal.own_metric]
    )
    written = replace(problem, goals=goals or (DEFAULT_GOAL,), **netlist).to_grammar(style)
    return "".join(f"# {line}\n" for line in heading.splitlines()) + yaml_text(written)


def yaml_text(written: Mapping[str, Any]) -> str:
    """One line for each goal and each element."""

    def styled(value: Any, inline_below: int) -> Any:
        if isinstance(value, Mapping):
            result: Any = CommentedMap({key: styled(item, inline_below - 1) for key, item in value.items()})
        elif isinstance(value, list):
            result = CommentedSeq([styled(item, inline_below - 1) for item in value])
        else:
            return value
        if inline_below <= 0:
            result.fa.set_flow_style()
        return result

    depths = {"network": 2, "circuit": 2, "goals": 2, "builds": 2, "parts": 1, "ports": 1, "modes": 1}
    yaml, text = YAML(), io.StringIO()
    yaml.brace_single_entry_mapping_in_flow_sequence = True
    yaml.width = 10_000
    yaml.indent(sequence=4, offset=2)
    yaml.dump({key: styled(value, depths.get(key, 0)) for key, value in written.items()}, text)
    return text.getvalue()
