"""`ahb.match` and `ahb.load`."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import pandas as pd

from ahb.api.result import Result
from ahb.errors import MatchWarning
from ahb.fit.pipeline import run_match
from ahb.pool import Arm
from ahb.progress import Progress, progress_bar
from ahb.roles import AUTO, Level, Roles
from ahb.settings import make_settings
from ahb.storage.file import load_file


def match(
    df: pd.DataFrame,
    treatment: str,
    outcome: str,
    covariates: Iterable[str],
    *,
    treated: Level | Iterable[Level] | None = None,
    control: Level | Iterable[Level] | None = None,
    event: Level | None = None,
    id_column: str | None = None,
    outcome_unit: str | None = None,
    cluster: str | None = AUTO,
    sample_weight: str | None = None,
    duration: str | None = None,
    horizon: float | None = None,
    time_unit: str | None = None,
    start_date: str | None = None,
    end_date: str | None = None,
    last_contact: str | None = None,
    labels: Mapping[str, str] | None = None,
    preset: str = "default",
    model: Any = None,
    training: pd.DataFrame | None = None,
    predictions: Sequence[Any] | None = None,
    progress: Progress | bool = True,
    **settings: Any,
) -> Result:
    """Find each unit's box, and estimate the effect of `treatment` on `outcome`.

    Args:
        df: A row for each unit, or for each of its visits. It is not changed.
        treatment, outcome, covariates: Column names. Covariates must precede the treatment.
        treated, control: The levels to compare; needed unless 0/1, true/false or yes/no. A list
            pools its levels into one arm.
        event: The level of a two-valued outcome that counts as 1, on the same terms.
        id_column: A column whose values name the units, in place of the index.
        outcome_unit: Such as "$" or "kg", for sentences and axes.
        cluster: A column whose rows belong together, such as a school or a person. "auto" takes
            a repeated ID, or a column whose groups share their treatment. None takes neither.
        sample_weight: A column that says how many people each row stands for.
        duration, horizon: A column of the time until the event or until last seen, and the time
            by which risks are compared. `outcome` then marks the event.
        time_unit: Such as "days", for sentences and axes.
        start_date, end_date, last_contact: Columns of dates, in place of `duration`. It then
            runs from the start to the event's date, or without the event to the last contact.
        labels: What to call columns, such as `{"re78": "Earnings in 1978"}`. A key such as
            `"treat=1"` names an arm, or a level of a two-valued outcome, and `"dose=treated"` or
            `"dose=control"` a pooled arm. They are laid over the labels that `df` came with, and
            an empty text stands for the raw name.
        preset: "default", or "published" for the method exactly as published.
        model: A scikit-learn regressor to predict outcomes with, in place of the stack.
        training: A separate table to train the models on, in place of cross-fitting.
        predictions: Ready-made `(f0, f1)`, one value per row.
        progress: A long match shows a bar in a terminal or a notebook. False turns it off, and a
            function is called with each stage and the share of it that is done.
        **settings: `estimand`, `solver`, `gamma`, `min_matches`, `propensity_weight`, `seed`,
            `n_jobs` and the other fields of `ahb.settings.Settings`.

    Raises:
        InputError: The data or the settings cannot be used.
    """
    roles = Roles(
        treatment=treatment,
        outcome=outcome,
        covariates=cast(tuple[str, ...], covariates),  # `Roles` makes it one
        treated=cast(Arm | None, treated),
        control=cast(Arm | None, control),
        event=event,
        id_column=id_column,
        outcome_unit=outcome_unit,
        cluster=cluster,
        sample_weight=sample_weight,
        duration=duration,
        horizon=horizon,
        time_unit=time_unit,
        start_date=start_date,
        end_date=end_date,
        last_contact=last_contact,
        labels={} if labels is None else labels,
    )
    chosen = make_settings(preset, **settings)
    with progress_bar(progress) as listener:
        fit = run_match(
            df,
            roles,
            chosen,
            model=model,
            training=training,
            predictions=predictions,
            progress=listener,
        )
    result = Result(fit)
    for text in result.warnings:
        warnings.warn(text, MatchWarning, stacklevel=2)
    return result


def load(path: str | os.PathLike[str]) -> Result:
    """Open a result that `Result.save`, `ahb match -o` or the dashboard wrote."""
    return Result(*load_file(path))
