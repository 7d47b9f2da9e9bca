"""A list of new people in words: how far to trust its order, and where the cut-off falls."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ahb.amounts import number_text
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better, HeterogeneityRecord, beats_random, effects_differ
from ahb.prediction.cutoff import Cutoff
from ahb.prediction.ranking import BENEFIT, CHOSEN, NO_BENEFIT, TIED, ranked
from ahb.tables.levels import plain
from ahb.tables.names import column_named
from ahb.wording.better import average_harm_text, outcome_measure
from ahb.wording.heterogeneity import difference_text, targeting_text
from ahb.wording.text import isolated

ASK_BETTER = (
    "To rank people, say whether a higher or a lower outcome is the good one: give `better`."
)
# The ranking that was graded allows for the covariates, so its grade is not this list's.
_UNADJUSTED = (
    "This run adjusts nothing, so these effects also hold the differences that remain inside each "
    "box, and their order may be no better than drawing lots. Match again with adjustment."
)
_UNTESTED = (
    "It is not known whether effects differ by more than chance, so this order may be noise."
)
_NO_BETTER_THAN_LOTS = "Do not rely on this order: drawing lots may do as well."
_NOBODY = "So nobody is expected to benefit, even where their own estimate says so."
_MAY_BE_NOISE = "Do not rely on this list: any benefit in it may be noise."


@dataclass(frozen=True, eq=False)
class PeopleList:
    """What Python, the command and the dashboard all show. Without `better` it is not ranked."""

    fit: Fit
    people: pd.DataFrame  # as the user gave them
    lines: pd.DataFrame  # see `scored_lines`
    found: HeterogeneityRecord | None
    better: Better | None
    cutoff: Cutoff
    id_column: str | None = None
    failed: str = ""  # see `failed_text`

    def __post_init__(self) -> None:
        if self.better is None and self.cutoff != Cutoff():
            raise InputError(ASK_BETTER)
        _ = self.table  # a wrong cost is refused now

    @cached_property
    def table(self) -> pd.DataFrame:
        """The lines in the list's order, under their positions in `people`."""
        if self.better is None:
            return self.lines
        benefits = self.lines["cate"] * {"higher": 1, "lower": -1}[self.better]
        return ranked(self.people, benefits, self.cutoff, self._harms_all).join(self.lines)

    @property
    def _harms_all(self) -> bool:
        """Unless effects differ the average is the best guide, and a person's benefit is noise."""
        effect = self.fit.effect
        is_clear = effect.high < 0 if self.better == "higher" else effect.low > 0
        return bool(self.better and is_clear and self.found and not effects_differ(self.found))

    def names(self, positions: pd.Index) -> list[str]:
        rows = [f"Row {position + 1}" for position in positions]
        if self.id_column is not None:
            ids = column_named(self.people, self.id_column).take(positions).tolist()
        elif has_own_index(self.people):
            ids = self.people.index.take(positions).tolist()
        else:
            return rows
        return [
            row if pd.isna(each) is True else isolated(plain(each))
            for row, each in zip(rows, ids, strict=True)
        ]

    @property
    def caution(self) -> str:
        """It comes before anything else. Empty where the run bears the ranking out."""
        return f"{self.failed} {self._doubt()}".strip()

    def _doubt(self) -> str:
        if self.found is None:
            return _UNTESTED
        if beats_random(self.found):
            return _UNADJUSTED * (not self.fit.settings.adjust)
        why = difference_text(self.fit, self.found)
        if effects_differ(self.found):
            why = targeting_text(self.fit, self.found, self.better)
        # Where the treatment harms, "drawing lots" would read as advice to give it.
        if harm := average_harm_text(self.fit, self.better):
            return f"{harm} {_NOBODY if self._harms_all else _MAY_BE_NOISE} {why}"
        return why + f" {_NO_BETTER_THAN_LOTS}" * bool(self.better)

    def summary(self) -> list[str]:
        outside = int(self.lines["outside"].sum())
        said = self._ranking() if self.better and outside < len(self.lines) else []
        if outside:
            said.append(
                f"{_people(outside, 'is', 'are')} unlike anyone in the study, or lack"
                f"{'s' * (outside == 1)} a value, and so {'has' if outside == 1 else 'have'} no "
                f"estimate{' and no rank' * bool(self.better)}. That says nothing for or against "
                "them: decide by other means."
            )
        return said

    def cells(self, positions: pd.Index) -> list[dict[str, str]]:
        """For a table: each person's name, effect, interval, rule or reason, and any rank."""
        show, part, rows = self.fit.amounts, self.table.loc[positions], []
        for name, line in zip(self.names(positions), part.to_dict("records"), strict=True):
            row = {"name": name, "why": line["reason"] or line["rule"]}
            if self.better:
                row["status"] = line["status"].capitalize()
            if not line["outside"]:
                row["effect"] = show(line["cate"], signed=True)
                row["interval"] = show.interval(line["low"], line["high"])
                row |= {"rank": f"{line['rank']:,}"} if self.better else {}
                row |= {k: cost_text(line[k]) for k in ("cost", "cumulative_cost") if k in line}
            rows.append(row)
        return rows

    def titles(self) -> dict[str, str]:
        """Over `cells`."""
        titles = {"rank": "Rank"} if self.better else {}
        titles["name"] = isolated(self.id_column) if self.id_column else "Person"
        titles |= {"status": "Status"} if self.better else {}
        titles |= {"effect": "Expected effect", "interval": "95% interval"}
        if self.cutoff.has_costs:
            titles |= {"cost": "Cost", "cumulative_cost": "Cost so far"}
        return titles

    def _ranking(self) -> list[str]:
        table, cutoff = self.table, self.cutoff
        status, scored = table["status"], int((~table["outside"]).sum())
        said = [
            f"{_people(scored, 'is', 'are')} ranked by expected benefit, taking a {self.better} "
            f"{outcome_measure(self.fit)} to be better."
        ]
        helped = table[status == (BENEFIT if cutoff.limit is None else CHOSEN)]
        if cutoff.limit is None:
            said.append(f"{_people(len(helped), 'is', 'are')} expected to benefit.")
        else:
            said.append(self._within(helped))
        if len(helped):
            said[-1] = f"{said[-1]} {self._assurance(helped)}".strip()
        if tied := int((status == TIED).sum()):
            said.append(
                f"{tied:,} people tie at rank {table['rank'][status == TIED].iloc[0]:,}, and only "
                f"some fit: {self._left(helped)} left. The study cannot choose among them, so "
                "draw lots or use another rule."
            )
        if unhelped := int((status == NO_BENEFIT).sum()):
            said.append(
                f"For {_people(unhelped)}, no benefit or some harm is expected"
                + ", so no place goes to them." * (cutoff.limit is not None)
                + "." * (cutoff.limit is None)
            )
        return said

    def _within(self, chosen: pd.DataFrame) -> str:
        cutoff = self.cutoff
        limit = (
            f"the budget of {cost_text(cutoff.budget)}"
            if cutoff.budget is not None
            else f"the {cutoff.places:,} place{'s' * (cutoff.places != 1)}"
        )
        cost = f", at a cost of {cost_text(chosen['cost'].sum())}" if cutoff.has_costs else ""
        return f"{_people(len(chosen), 'is', 'are')} within {limit}{cost}."

    def _left(self, chosen: pd.DataFrame) -> str:
        if self.cutoff.budget is not None:
            return f"{cost_text(self.cutoff.budget - chosen['cost'].sum())} is"
        left = (self.cutoff.places or 0) - len(chosen)
        return "1 place is" if left == 1 else f"{left:,} places are"

    def _assurance(self, helped: pd.DataFrame) -> str:
        """It gives no mean benefit: those who come out on top include the lucky estimates."""
        unsure = int(((helped["low"] <= 0) & (helped["high"] >= 0)).sum())
        share = "all" if unsure == len(helped) else f"{unsure:,}"
        whom = "The" if len(helped) == 1 else f"For {share} of them, the"
        return f"{whom} benefit could be chance." * bool(unsure)


def has_own_index(table: pd.DataFrame) -> bool:
    return any(table.index.names) or not table.index.equals(pd.RangeIndex(len(table)))


def cost_text(cost: float) -> str:
    if abs(cost) < 1:
        return number_text(np.round(cost, 10))
    return f"{cost:,.2f}".removesuffix(".00")


def _people(count: int, singular: str = "", plural: str = "") -> str:
    if not count:
        return f"Nobody {singular}".strip()
    return (f"1 person {singular}" if count == 1 else f"{count:,} people {plural}").strip()
