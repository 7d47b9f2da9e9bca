"""Refusals of a study that matching cannot answer."""

import numpy as np

from ahb.errors import InputError, quoted
from ahb.study.clusters import FEWEST_PER_ARM, clusters_by_arm
from ahb.study.study import Study
from ahb.tables.covariate import Covariate

# Missing values are common ground only where they are this share of each arm: a stray blank is not.
_SHARED_GAPS = 0.25
_LEAST_RANGE = 1e-100  # below it, squared shares of the error are too small for a float64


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
    _check_range(study.roles.outcome, study.outcome.values)
    if study.clusters is not None:
        of_treated, of_controls = clusters_by_arm(study.clusters, study.t)
        if min(of_treated, of_controls) < FEWEST_PER_ARM:
            raise InputError(
                f"The treated lie in {of_treated:,} and the controls in {of_controls:,} of the "
                f'clusters of "{study.roles.cluster}". With fewer than {FEWEST_PER_ARM} in an arm, '
                "the effect cannot be told from that cluster's own luck. Choose another cluster."
            )
    for covariate, strided in zip(study.covariates, study.x.T, strict=True):
        values = strided.copy()  # or each pass would read the whole table from memory
        _check_range(covariate.name, values[~np.isnan(values)])
        ours, theirs = values[study.t], values[~study.t]
        if not _overlap(covariate, ours, theirs):
            way_out = "Add comparable rows, or leave the column out if it is no confounder."
            if covariate.name == study.roles.cluster:
                way_out = "Its groups share their treatment: keep it as the cluster alone."
            raise InputError(
                f'The arms do not overlap on "{covariate.name}": the {treated:,} treated have '
                f"{_extent(covariate, ours)}, and the {control:,} controls have "
                f"{_extent(covariate, theirs)}. No unit has a comparable match, so there is no "
                f"estimate. {way_out}"
            )


def _check_range(name: str, values: np.ndarray) -> None:
    if len(values) and 0 < np.ptp(values) < _LEAST_RANGE:
        raise InputError(
            f'The values of "{name}" differ by at most {np.ptp(values):.3g}, which is too small to '
            "compute with. Multiply them by a power of ten."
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
