"""Facts as HTML, and the schematic as SVG. Autoescaping keeps users' names as text."""

import base64
import io
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
lazy from PIL import Image

from rfopt import __version__
from rfopt.circuit.elements import Network
from rfopt.circuit.netlist import Port, is_circuit
from rfopt.report.exports.circuit_schematic import lay_out_circuit
from rfopt.report.exports.schematic import lay_out
from rfopt.report.summary.facts import Facts, counted

SHOWN_SIZE = 0.8  # of a picture's pixels


@cache
def _templates() -> Environment:
    loader = PackageLoader("rfopt.report")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    templates.globals.update(schematic_svg=schematic_svg, counted=counted, version=__version__)
    return templates


def _render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values).lstrip()


def schematic_svg(network: Network, ports: Mapping[str, Port] | None = None) -> str:
    """A circuit with no `ports` is drawn without terminals."""
    sheet = lay_out_circuit(network, ports or {}) if is_circuit(network) else lay_out(network)
    return _render("schematic.svg", sheet=sheet)


def notebook_view(facts: Facts) -> str:
    return _render("notebook.html", facts=facts)


def report_page(facts: Facts, title: str, pictures: Mapping[str, bytes], spec: str, seed: int) -> str:
    """`pictures` are PNG files by the title of their section. `spec` is the result's input."""
    embedded = {
        heading: (base64.b64encode(data).decode(), round(SHOWN_SIZE * Image.open(io.BytesIO(data)).width))
        for heading, data in pictures.items()
    }
    return _render("report.html", facts=facts, title=title, pictures=embedded, spec=spec, seed=seed)
