"""Renders the Jinja templates. Python makes the decisions; a template lays out the plan that it is handed."""

from functools import cache
from pathlib import Path

import jinja2

from mindcc.codegen import c_syntax

TEMPLATES = Path(__file__).parent.parent / "templates"


def render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update({name: getattr(c_syntax, name) for name in ("comment", "given", "string", "taking")})
    return environment
