"""A run's further outcomes, asked for again when it is run with another set-up."""

from collections.abc import Sequence
from typing import Any, cast

from typing_extensions import TypedDict

from ahb.diagnostics.outcome_records import OutcomeRoles
from ahb.diagnostics.outcomes import further_outcome
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.progress import Progress
from ahb.runs.run import Run
from ahb.study.further import TIME_COLUMNS, further_roles, is_own_outcome

STAGE = "Estimating the further outcomes"


class Carried(TypedDict):
    roles: OutcomeRoles
    follows_headline: bool  # it is the headline's event by another time


def outcomes_to_carry(run: Run) -> list[Carried]:
    """A run without a result hands on those that it was to get."""
    if not run.finished:
        return run.job().arguments.get("outcomes", [])
    own = run.request.roles

    def follows_headline(roles: dict[str, Any]) -> bool:
        same = all(roles[name] == getattr(own, name) for name in ("outcome", *TIME_COLUMNS))
        return same and own.horizon is not None

    return [
        Carried(roles=each["roles"], follows_headline=follows_headline(dict(each["roles"])))
        for each in run.annotations.outcomes
    ]


def add_carried(run: Run, fit: Fit, outcomes: Sequence[Carried], progress: Progress) -> None:
    """Adds all that suit the new set-up, and then refuses the rest."""
    own, refusals = fit.study.roles, []
    for done, each in enumerate(outcomes):
        progress(STAGE, done / len(outcomes))
        given = cast(dict[str, Any], dict(each["roles"]))
        column = given.pop("outcome")
        if each["follows_headline"] and column == own.outcome and own.horizon is not None:
            given = {"horizon": given["horizon"]}  # so that it takes any corrected times
        try:
            roles = further_roles(own, column, **given)
            if not is_own_outcome(fit.study, fit.table, roles):
                run.add_outcome(further_outcome(fit, roles))
        except InputError as refusal:
            refusals.append(f'The earlier run\'s outcome "{column}" was left out. {refusal}')
    if refusals:
        raise InputError(" ".join(refusals))


def carrying_fault(run: Run) -> str | None:
    """Why a finished run lacks some, until its author goes on to add an outcome."""
    match = run.job()
    if run.shared or not match.arguments.get("outcomes") or run.job("outcome").arguments:
        return None
    status = match.status()
    return {
        "failed": status.message,
        "cancelled": "You stopped the run before it had all of the earlier run's outcomes.",
        "running": "The earlier run's outcomes are still being estimated. Reload to see them.",
    }.get(status.state)
