"""Facts as HTML. Autoescaping keeps users' names as text."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from rfopt.report.facts import Facts


@cache
def _templates() -> Environment:
    loader = PackageLoader("rfopt.report")
    return Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )


def notebook_view(facts: Facts) -> str:
    return _templates().get_template("notebook.html").render(facts=facts)
