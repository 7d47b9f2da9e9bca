"""Jinja, with every value escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ahb.wording.options import as_fields

_ENVIRONMENT = Environment(
    loader=PackageLoader("ahb.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["as_fields"] = as_fields
_ENVIRONMENT.filters["whole"] = lambda number: f"{number:,.0f}"
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
