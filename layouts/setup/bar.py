"""The bar under the form: what stands in the way of a run, or that nothing does."""

from typing import Any, NamedTuple

from dash import html

from ahb.wording.options import options_named
from layouts.parts import Tone, data, notice


class Remark(NamedTuple):
    tone: Tone
    text: str  # with options between backticks, as in a refusal
    field: str | None = None  # where to mend it, if the text names no option
    column: str | None = None  # the one to correct, for a field under "One column"

    @property
    def fields(self) -> list[str]:
        """The first is the one to go to."""
        named = options_named(self.text)
        if self.field is None:
            return named
        return [*named, self.field] if self.column else [self.field]


def bar(remarks: list[Remark]) -> list[Any]:
    return [notice(each.tone, each.text, _way_there(each)) for each in remarks]


def _way_there(remark: Remark) -> html.Button | None:
    if not remark.fields:
        return None
    field = remark.fields[0]
    target = data(setup="show-field", field=field, column=remark.column or "")
    words = "Go to the question" if field == "timing" else "Go to the field"
    return html.Button(words, className="go", disable_n_clicks=True, **target)
