"""Other words for a finished fit. Nothing is matched again, and no number changes."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from cachetools.keys import methodkey
from typing_extensions import TypedDict

from ahb.fit.fit import Fit
from ahb.frozen import FrozenDict
from ahb.memo import memoised, per_fit
from ahb.roles import Roles
from ahb.study.labels import study_labels


class Relabelling(TypedDict):
    """What replaces `Roles.labels` and `Roles.outcome_unit`."""

    texts: dict[str, str]
    outcome_unit: str | None


def relabelling(fit: Fit, changes: Mapping[str, str], outcome_unit: str | None) -> Relabelling:
    """The fit's labels with the `changes`, checked as those of a new match are."""
    roles = fit.study.roles
    asked = replace(roles, labels=changes, outcome_unit=outcome_unit)
    texts = study_labels(fit.table, replace(roles, labels={**roles.labels, **asked.labels}))
    return Relabelling(texts=texts, outcome_unit=asked.outcome_unit or None)


def relabelled_roles(roles: Roles, words: Relabelling | None) -> Roles:
    if words is None:
        return roles
    return replace(roles, labels=words["texts"], outcome_unit=words["outcome_unit"])


def relabelled_fit(fit: Fit, words: Relabelling | None) -> Fit:
    """The same object for the same words, so that what is remembered of it is used again."""
    if words is None:
        return fit
    return _latest(fit)(fit, FrozenDict(words["texts"]), words["outcome_unit"] or "")


@per_fit
def _latest(fit: Fit) -> Callable[[Fit, Mapping[str, str], str], Fit]:
    return memoised(Fit.relabelled, 1, methodkey)
