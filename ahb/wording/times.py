"""Times of follow-up, in the user's unit."""

from ahb.amounts import Amounts, number_text
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.wording.text import isolated

_PLURALS = ("seconds", "minutes", "hours", "days", "weeks", "months", "years")


def time_text(fit: Fit, time: float | str) -> str:
    """A moment, such as "180 days", or "time 180" without a unit. It may be written already."""
    return time_in(fit.study.roles.time_unit, time)


def time_in(unit: str | None, time: float | str) -> str:
    number = time if isinstance(time, str) else number_text(time)
    if not unit:
        return f"time {number}"
    return f"{number} {isolated(unit[:-1] if number == '1' and unit in _PLURALS else unit)}"


def horizon_phrase(fit: Fit) -> str:
    """Such as "by 180 days". Empty unless the outcome is a time to an event."""
    follow_up = fit.outcome.follow_up
    return f"by {time_text(fit, follow_up.horizon)}" if follow_up else ""


def by_horizon(fit: Fit, text: str) -> str:
    """The text, and then the horizon if there is one."""
    return f"{text} {horizon_phrase(fit)}" if fit.outcome.follow_up else text


def exit_text(fit: Fit, row: int) -> str:
    """When the row's follow-up ended. Rounding never takes it to the horizon, or past it."""
    follow_up, show = fit.outcome.follow_up, _time_amounts(fit)
    assert follow_up
    time = min(float(follow_up.durations[row]), follow_up.horizon)
    if show is None or round(time, show.decimals) >= follow_up.horizon:
        return time_text(fit, time)
    return time_text(fit, show(time))


@per_fit
def _time_amounts(fit: Fit) -> Amounts | None:
    follow_up = fit.outcome.follow_up
    assert follow_up
    return Amounts.for_column(follow_up.times[follow_up.times < follow_up.horizon])
