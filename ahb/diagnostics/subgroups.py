"""Average effects in parts of the study, or only counts where an estimate would mislead."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from ahb.boxes.box_set import BoxSet
from ahb.boxes.solve import solve_boxes
from ahb.diagnostics import circularity
from ahb.diagnostics.bands import Group, cut
from ahb.diagnostics.circularity import ESTIMATED_EFFECTS, Encoded, column_source, encode_column
from ahb.diagnostics.contrast import among_all, equal_effects_p_value
from ahb.diagnostics.cuts import read_cuts
from ahb.diagnostics.outcome_values import observed_values
from ahb.diagnostics.results import Subgroup
from ahb.effects.censoring import weighted_at_ratios
from ahb.effects.estimate import Estimate
from ahb.fit.distance import gamma_rule, study_index, study_problem
from ahb.fit.findings import WORST_GOOD_SMD, follow_up_findings
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.fit.pipeline import estimate_among, estimate_with
from ahb.matching.closest import ClosestMatching
from ahb.matching.in_boxes import BoxMatching
from ahb.matching.matching import effective_size
from ahb.matching.smd import worst_smd
from ahb.memo import per_fit
from ahb.models.models import Predictions
from ahb.options import Spec
from ahb.study.clusters import FEWEST_PER_ARM, count_clusters
from ahb.study.study import Study

FEWEST_UNITS = 10
FEWEST_EFFECTIVE_UNITS = 5  # in each arm
NUMBERS = (
    *("estimate", "se", "low", "high", "treated_risk", "control_risk", "risk_ratio"),
    *("ratio_low", "ratio_high", "effective_size", "worst_smd"),
)
_THREADS = ThreadpoolController()  # finding the libraries takes longer than a small subgroup
_LEAST_RISK = 1e-3
_FEW_CENSORED = 0.1  # of an arm's weight
_BANDS = Spec("Bands", "integer", ge=2, le=50)
_UNKNOWN = (
    "Counts only: it is not known how these units were chosen, and a choice made on the outcome "
    "finds effects that are not there. Name the columns that the choice was made on (chosen_on)."
)
NOT_A_COVARIATE = (
    "Chosen on a column that is not a covariate, so matches come from inside the subgroup. The "
    "estimate holds only if the treatment cannot have changed that column."
)


class _Found(NamedTuple):
    record: Subgroup
    estimate: Estimate | None = None  # with influence values for all the study's rows


class _Compared(TypedDict):
    labels: list[str]
    records: list[Subgroup]
    p_value: float | None


def subgroups(fit: Fit, by: str, bands: int = 4, cuts: object = None) -> pd.DataFrame:
    """One row per level or band of any column. The bands end at `cuts`, or else at quantiles.

    The columns are those of `subgroup`, and the `p_value` against one effect in all the rows that
    have an estimate.
    """
    bands = _BANDS.checked("bands", bands)
    column = encode_column(fit, str(by))
    ends = read_cuts(column.covariate, column.values[fit.focal], cuts)
    return subgroups_at(fit, str(by), bands, ends)


def subgroups_at(fit: Fit, by: str, bands: int, cuts: Sequence[float]) -> pd.DataFrame:
    """For cut points that have been read."""
    return _table(by, split_and_compare(fit, by, bands, *cuts))


@per_fit
def split_and_compare(fit: Fit, by: str, bands: int, *cuts: float) -> _Compared:
    """The slow part of `subgroups_at`."""
    column, weights = encode_column(fit, by), fit.study.sample_weights
    groups = cut(column.covariate, column.values, fit.focal, bands, weights, cuts)
    return _compared(fit, column, groups)


def compared(fit: Fit, column: Encoded, groups: Sequence[Group]) -> pd.DataFrame:
    """For groups that were made from the column alone, and share no row."""
    return _table(column.covariate.name, _compared(fit, column, groups))


def _compared(fit: Fit, column: Encoded, groups: Sequence[Group]) -> _Compared:
    source = column_source(fit, column)
    reason = source and _circular(source, column.covariate.name, fit)
    found = [_record(fit, rows, reason, not column.is_matched_on) for _, rows in groups]
    with _THREADS.limit(limits=1, user_api="blas"):
        p_value = equal_effects_p_value([each.estimate for each in found if each.estimate])
    labels, records = [label for label, _ in groups], [each.record for each in found]
    return _Compared(labels=labels, records=records, p_value=p_value)


def _table(name: str, found: _Compared) -> pd.DataFrame:
    table = pd.DataFrame(found["records"], index=pd.Index(found["labels"], name=name))
    numbers = dict.fromkeys((*NUMBERS, "p_value"), float)
    return table.assign(p_value=found["p_value"]).astype(numbers)


def subgroup(fit: Fit, rows: np.ndarray, chosen_on: str | Iterable[str] | None = None) -> Subgroup:
    """The effect among the focal units in `rows`, which are positions in the study.

    `chosen_on` names every column that the choice looked at, or `ESTIMATED_EFFECTS`. Without it
    there are only counts. Where `NUMBERS` are None, `reason` says why. `n_treated` and `n_control`
    count the units and their matches, each row once.
    """
    mask = np.zeros(len(fit.study), bool)
    mask[np.asarray(rows, np.intp)] = True
    names = [chosen_on] if isinstance(chosen_on, str) else list(map(str, chosen_on or ()))
    if not names:
        return _record(fit, mask, _UNKNOWN, False).record
    declared, in_table = [], set(map(str, fit.table.columns))
    for name in names:
        if name == ESTIMATED_EFFECTS or (name in fit.units.columns and name not in in_table):
            return _record(fit, mask, _circular(ESTIMATED_EFFECTS, None, fit), False).record
        declared.append(encode_column(fit, name))
        if source := column_source(fit, declared[-1]):
            return _record(fit, mask, _circular(source, name, fit), False).record
    if source := circularity.selection_source(fit, mask[fit.focal], declared):
        found = f"These units are exactly a range of {source}."
        return _record(fit, mask, f"{found} {_circular(source, None, fit)}", False).record
    return _record(fit, mask, None, not all(column.is_matched_on for column in declared)).record


def subgroup_on_its_own(fit: Fit, rows: np.ndarray) -> Subgroup:
    """For a mask that no outcome in it has had a say in. The matches too come from inside it."""
    return _record(fit, rows, None, True, on_other_column=False).record


def _circular(source: str, name: str | None, fit: Fit) -> str:
    verb = "is part of" if name in circularity.outcome_columns(fit) else "gives away"
    verb = "is" if name == fit.outcome.name else verb
    column = f'"{name}" {verb} {source}. ' if name else ""
    return (
        f"{column}Counts only: units chosen on {source} are chosen for their luck, so they show "
        "an effect even where there is none. Choose on a column fixed before treatment."
    )


def _record(
    fit: Fit, rows: np.ndarray, reason: str | None, within: bool, on_other_column: bool = True
) -> _Found:
    # As in the run itself. On a busy computer, more BLAS threads only wait for each other.
    with _THREADS.limit(limits=1, user_api="blas"):
        return _estimated(fit, rows, reason, within, on_other_column)


def _estimated(
    fit: Fit, rows: np.ndarray, reason: str | None, within: bool, on_other_column: bool
) -> _Found:
    chosen, t = rows[fit.focal], fit.study.t
    count = int(chosen.sum())
    record: Any = {
        "units": count,
        "share": float(np.average(chosen, weights=fit.study.sample_weights[fit.focal])),
        **dict.fromkeys(("n_treated", "n_control", *NUMBERS, "reason", "note")),
    }

    def counts_only(why: str, way_out: str = "Choose a larger group.") -> _Found:
        return _Found(record | own_counts() | {"reason": f"Counts only: {why}. {way_out}"})

    def own_counts() -> dict[str, int]:
        used = _with_matches(fit, fit.focal[chosen])
        return _arm_counts(t, used & rows if within else used)

    if reason:
        return _Found(record | own_counts() | {"reason": reason})
    if count < FEWEST_UNITS:
        return counts_only(f"an interval needs {FEWEST_UNITS} matched units, and there are {count}")
    if _in_one_cluster(fit.study, fit.focal[chosen]):
        return counts_only("these units lie in one cluster, and an interval needs two")
    if not within:
        study, (matching, estimate) = fit.study, estimate_among(fit, fit.focal[chosen])
    elif found := _within(fit, rows):
        study, (matching, estimate) = found[1], estimate_with(fit, *found)
    elif not on_other_column:
        return counts_only("too few matches lie among these rows")
    else:
        return counts_only(
            "the column is not a covariate, and too few matches lie inside the subgroup",
            "Choose a larger group with both arms in it, or add the column to the covariates.",
        )

    weights, matched = np.zeros(len(t)), int(matching.is_focal.sum())
    weights[rows if within else slice(None)] = matching.weights
    size, fewest = min(effective_size(weights[arm]) for arm in (t, ~t)), FEWEST_EFFECTIVE_UNITS
    if size < fewest:
        return counts_only(f"one arm amounts to {size:.1f} units, and an interval needs {fewest}")
    if any(_in_one_cluster(fit.study, arm & (weights > 0)) for arm in (t, ~t)):
        return counts_only("one arm lies in one cluster, and an interval needs two")
    if _short_of_horizon(study, matching.weights):
        why = "too few of an arm were followed to the horizon"
        return counts_only(why, "Choose a larger group, or an earlier horizon.")
    observed = observed_values(fit.outcome)[weights > 0]
    if np.nanmin(observed) == np.nanmax(observed):
        return counts_only("the outcome never varies among these units and their matches")
    worst, term = worst_smd(fit.study, weights)
    notes = [NOT_A_COVARIATE] if within and on_other_column else []
    if matched < count:
        notes.append(f"This is the effect among the {matched:,} of {count:,} that have matches.")
    if term and worst > WORST_GOOD_SMD:
        notes.append(f'"{term.name}" still differs by {worst:.2f} standard deviations.')
    if any(follow_up_findings(study, matching.weights)):
        notes.append("Few of an arm were followed to the horizon, so the risk there is fragile.")
    record |= {k: v for k, v in estimate.effect("").plain.items() if k in NUMBERS}
    record |= _arm_counts(t, weights > 0)
    record |= {"effective_size": size, "worst_smd": worst, "note": " ".join(notes) or None}
    return _Found(record, among_all(estimate, rows, fit.study.clusters) if within else estimate)


def _short_of_horizon(study: Study, weights: np.ndarray) -> bool:
    """Whether an arm's risk would come from the model, after its last few rows were censored."""
    if (follow_up := study.outcome.follow_up) is None:
        return False
    for own in (weights * study.t, weights * ~study.t):
        left = effective_size(own * (follow_up.durations >= follow_up.horizon))
        lost = own @ follow_up.censored / own.sum()
        if (lost and not left) or (lost > _FEW_CENSORED and left < FEWEST_EFFECTIVE_UNITS):
            return True
    return False


def _in_one_cluster(study: Study, rows: np.ndarray) -> bool:
    return study.clusters is not None and count_clusters(study.clusters[rows]) < FEWEST_PER_ARM


def _arm_counts(t: np.ndarray, used: np.ndarray) -> dict[str, int]:
    return {"n_treated": int((used & t).sum()), "n_control": int((used & ~t).sum())}


def _with_matches(fit: Fit, units: np.ndarray) -> np.ndarray:
    """A mask of some focal units and of their matches in the run."""
    if not len(units):
        return np.zeros(len(fit.study), bool)
    if isinstance(fit.matching, ClosestMatching):
        return fit.matching.among(units).weights > 0
    return BoxMatching.of(fit.study, fit.boxes.of(units)).weights > 0


def _within(fit: Fit, rows: np.ndarray) -> tuple[BoxSet, Study, Predictions] | None:
    """A study of `rows` alone, with its boxes and predictions. None if it has too few matches.

    Boxes and models are blind to a column that is not a covariate. With matches from outside
    the subgroup, that column's own bearing on the outcome would pass for an effect.
    """
    study = fit.study.without(~rows, "outside the subgroup")
    predictions = fit.predictions.take(rows)
    if min(study.t.sum(), (~study.t).sum()) < max(FEWEST_EFFECTIVE_UNITS, fit.settings.min_matches):
        return None
    boxes = fit.boxes.of(fit.focal[rows[fit.focal]]).among(rows, study_index(study))
    matched = boxes.sums(study.t, ~study.t).min(axis=0) > 0
    if not matched.all():
        settings = fit.settings.with_solver("fast")
        problem = study_problem(study, boxes.index, predictions, fit.scale, settings)
        solved = solve_boxes(
            problem, boxes.rows[~matched], gamma_rule(fit.scale, settings), settings
        )
        boxes, matched[~matched] = boxes.updated(solved), solved.has_box
    if matched.sum() < FEWEST_UNITS or _in_one_cluster(study, boxes.rows[matched]):
        return None
    if (follow_up := study.outcome.follow_up) and has_censoring(fit):
        # The column may bear on censoring too, as a site or a year does, so the subgroup gets
        # baseline hazards of its own. Fitting the hazard ratios again would take seconds.
        risks = np.clip(predictions.under(study.t), _LEAST_RISK, 1 - _LEAST_RISK)
        study = weighted_at_ratios(study, -np.log1p(-risks), follow_up.censoring_ratios)
    return boxes.take(matched), study, predictions
