"""Jinja, with every value escaped."""

from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.filters import do_mark_safe

from ahb.amounts import SIGNED_MONEY
from ahb.wording.options import as_fields


def _unbroken(text: object) -> str:
    span = r'<span style="white-space: nowrap">\1</span>'
    return do_mark_safe(SIGNED_MONEY.sub(span, escape(str(text))))


_ENVIRONMENT = Environment(
    loader=PackageLoader("ahb.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters["as_fields"] = as_fields
_ENVIRONMENT.filters["unbroken"] = _unbroken
_ENVIRONMENT.filters["whole"] = lambda number: f"{number:,.0f}"
_ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render(template: str, **values: Any) -> str:
    return _ENVIRONMENT.get_template(template).render(values)
