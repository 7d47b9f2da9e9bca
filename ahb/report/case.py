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
from ahb.wording.text import abridged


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
            f"{card['title']}. {card['flags']}".strip(),
            pd.DataFrame(rows, columns=titles).to_string(index=False),
            MARKS,
            *(f"  {label:<52}{sign:1}{amount:>14}" for label, sign, amount in card["subtraction"]),
            f"Its box: {' and '.join(card['rule'])}",
            f"For units like it: {card['effect']}",
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        return render("case.html", group=self.card, marks=MARKS)


def unit_case(fit: Fit, row: int) -> Case:
    if not fit.has_matches:
        raise InputError(NO_MATCHES)
    return Case(chosen_card(fit, row))
