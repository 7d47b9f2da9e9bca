"""One unit above its matches, for a terminal or a notebook."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.unit import NO_MATCHES
from ahb.report.groups import chosen_card
from ahb.report.templating import render
from ahb.wording.matches import MARKS
from ahb.wording.text import abridged, sum_lines


@dataclass(frozen=True, repr=False)
class Case:
    card: dict[str, Any]  # as in a report

    def __repr__(self) -> str:
        card = self.card
        rows = [
            [*cells, *(text + "*" * int(d) for d, text in zip(differs, values, strict=True))]
            for _, _, cells, differs, values in card["matches"]
        ]
        titles = list(map(abridged, card["match_header"]))
        lines = [
            " ".join(f"{text}." for text in (card["title"], card["sampling"]) if text),
            card["flags"],
            pd.DataFrame(rows, columns=titles).to_string(index=False),
            MARKS,
            card["counting"],
            *sum_lines(card["subtraction"], 52),
            f"Its box: {' and '.join(card['rule'])}",
            f"For units like it: {card['effect']}",
        ]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        return render("case.html", group=self.card, marks=MARKS)


def unit_case(fit: Fit, row: int) -> Case:
    if not fit.has_matches:
        raise InputError(NO_MATCHES)
    return Case(chosen_card(fit, row))
