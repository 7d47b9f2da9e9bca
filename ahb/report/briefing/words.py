"""How the briefing names people, arms and ranges, without the field's own words."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from ahb.amounts import Amounts
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better
from ahb.report.disclosure import FEWEST_PEOPLE
from ahb.roles import LONGEST_LABEL
from ahb.study.encoding import OTHER_LEVEL
from ahb.tables.levels import is_no, is_yes, stands_alone
from ahb.wording.segments import listed
from ahb.wording.sentences import POINTS, outcome_phrase
from ahb.wording.text import abridged, column_label, isolated


class Words(NamedTuple):
    people: str  # "observations" where a person can have several rows
    person: str
    treatment: str  # the subject of a sentence
    groups: dict[bool, str]  # by arm, what follows "the 185 people"
    outcome: str  # the object of a sentence

    def counted(self, number: int) -> str:
        return f"{number:,} {self.person if number == 1 else self.people}"


def plain_words(fit: Fit, fewest: int) -> Words:
    """`fewest` is the run's `fewest_rows`, which a fit without its table cannot give."""
    nouns = ("observations", "observation") if fewest > FEWEST_PEOPLE else ("people", "person")
    treated, control = _arm_names(fit)
    groups = {
        True: f"in the {treated} group",
        False: f"in the {control} group" if control else f"outside the {treated} group",
    }
    outcome = outcome_phrase(fit, "chance")
    # Without quotes, "raises Weight gain by 1982" would read as an amount.
    return Words(*nouns, treated, groups, outcome if fit.outcome.binary else f'"{outcome}"')


def _arm_names(fit: Fit) -> tuple[str, str | None]:
    """In quotes, since a label need not fit a sentence. The second is None for "all the others"."""
    roles = fit.study.roles
    column, levels = roles.label(roles.treatment), (roles.treated, roles.control)
    labels = [roles.level_label(roles.treatment, level) for level in levels]
    treated, control = (label or str(level) for label, level in zip(labels, levels, strict=True))
    is_rest = is_no(control) and all(count.stage != OTHER_LEVEL for count in fit.study.left_out)

    def name(text: str, is_whole: bool) -> str:
        text = isolated(abridged(text, LONGEST_LABEL))
        return f'"{text}"' if is_whole else f'"{isolated(column)} = {text}"'

    if is_rest and is_yes(treated):
        return name(treated, False) if column == roles.treatment else name(column, True), None
    is_whole = bool(labels[0]) and stands_alone(treated, column, roles.treatment)
    is_whole |= control.casefold().endswith(f" {treated.casefold()}")  # RHC and No RHC
    has_words = bool(labels[1]) or not labels[0]
    return name(treated, is_whole), None if is_rest else name(control, is_whole and has_words)


def with_short_labels(fit: Fit) -> Fit:
    """A column's name has no limit, and can be a whole survey question."""
    roles = fit.study.roles
    long = (name for name in roles.columns if len(roles.label(name)) > LONGEST_LABEL)
    cut = {name: abridged(name, LONGEST_LABEL) for name in long}
    return fit.relabelled({**roles.labels, **cut}) if cut else fit


def named(fit: Fit, names: Iterable[str]) -> str:
    return short_list([f'"{column_label(fit, name)}"' for name in dict.fromkeys(names)], 3, 110)


def short_list(texts: list[str], most: int, room: int) -> str:
    """Past `most` items or `room` characters, it ends in "and 4 more"."""
    ends = list(accumulate(map(len, texts)))
    most = max(1, sum(end <= room for end in ends[:most]))
    if len(texts) > most + 1 or (len(texts) > most and ends[-1] > room):
        texts = [*texts[:most], f"{len(texts) - most:,} more"]
    return listed(texts) if texts else ""


def is_clear(low: float, high: float) -> bool:
    return not low <= 0 <= high


def range_text(show: Amounts, low: float, high: float) -> str:
    """With both signs, and never with an end that is only rounded to zero."""
    if nearest := min(abs(low), abs(high)):
        finer = show.for_step(nearest)
        show = finer if finer.decimals <= show.decimals + 2 else show
    first = replace(show, symbol="") if show(1).endswith(f" {show.symbol}") else show
    return f"{first(low, signed=True)} to {show(high, signed=True)}"


def spelled_out(show: Amounts) -> Amounts:
    return replace(show, symbol=POINTS) if show.factor == 100 else show


def is_good(estimate: float, better: Better) -> bool:
    return (estimate > 0) == (better == "higher")
