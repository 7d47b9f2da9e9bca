"""Refusals of a study that matching cannot answer."""

import numpy as np

from ahb.errors import InputError, quoted
from ahb.study.study import Study
from ahb.tables.covariate import Covariate

# Missing values are common ground only where they are this share of each arm: a stray blank is not.
_SHARED_GAPS = 0.25


def check_study(study: Study, *, fewest_per_arm: int) -> None:
    """Refuse too small an arm, a constant outcome, and arms with no overlap on a covariate."""
    treated, control = int(study.t.sum()), int((~study.t).sum())
    counts = f"{treated:,} treated and {control:,} control rows"
    if min(treated, control) < max(fewest_per_arm, 1):
        lost = "".join(f" Left out for {rows.stage}: {rows.total:,}." for rows in study.left_out)
        raise InputError(
            f"There are {counts}, and matching needs at least {fewest_per_arm:,} in each arm.{lost}"
            f' Add rows, or check the levels of "{study.roles.treatment}".'
        )
    if study.outcome.values.min() == study.outcome.values.max():
        raise InputError(
            f'Outcome column "{study.roles.outcome}" is constant: it has the same value in all '
            f"{counts}. An outcome that never varies shows no effect. Choose another."
        )
    for covariate, values in zip(study.covariates, study.x.T, strict=True):
        ours, theirs = values[study.t], values[~study.t]
        if not _overlap(covariate, ours, theirs):
            raise InputError(
                f'The arms do not overlap on "{covariate.name}": the {treated:,} treated have '
                f"{_extent(covariate, ours)}, and the {control:,} controls have "
                f"{_extent(covariate, theirs)}. No unit has a comparable match, so there is no "
                "estimate. Add comparable rows, or leave the column out if it is no confounder."
            )


def _overlap(covariate: Covariate, ours: np.ndarray, theirs: np.ndarray) -> bool:
    our_gaps, their_gaps = np.isnan(ours), np.isnan(theirs)
    if min(our_gaps.mean(), their_gaps.mean()) >= _SHARED_GAPS:
        return True
    ours, theirs = ours[~our_gaps], theirs[~their_gaps]
    if not (len(ours) and len(theirs)):
        return False
    if covariate.kind == "category":
        return bool(np.isin(ours.astype(int), theirs.astype(int)).any())
    return bool(ours.min() <= theirs.max() and theirs.min() <= ours.max())


def _extent(covariate: Covariate, values: np.ndarray) -> str:
    values = values[~np.isnan(values)]
    if not len(values):
        return "only missing values"
    if covariate.kind == "category":
        return quoted((covariate.levels[int(code)] for code in np.unique(values)), most=5)
    low, high = (
        np.datetime_as_string(np.datetime64(int(end), "us"), unit="auto")
        if covariate.kind == "date"
        else f"{end:,.10g}"
        for end in (values.min(), values.max())
    )
    return f"only {low}" if low == high else f"{low} to {high}"
