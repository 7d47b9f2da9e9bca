"""One unit beside its matches, as text: the table, and the sum that a reader can redo from it."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ahb.amounts import number_text
from ahb.diagnostics.differing import LARGEST_SIMILAR_GAP, differing
from ahb.fit.fit import Fit
from ahb.fit.follow_up import STATUSES, has_censoring, statuses
from ahb.fit.pairs import line_leaders
from ahb.fit.unit import UnitMatch
from ahb.memo import per_fit
from ahb.tables.covariate import Covariate
from ahb.wording.counting import mean_outcome_cells, outcome_cells, outcome_titles
from ahb.wording.names import unit_names
from ahb.wording.rule import member_text
from ahb.wording.sentences import outcome_text
from ahb.wording.text import column_label, lower_first

MOST_LINES = 30
MARKS = (
    f"* marks another level, a number over {LARGEST_SIMILAR_GAP} standard deviations from the "
    "unit's, or a value missing on one side."
)
SumLine = tuple[str, str, str, str]  # a label, a sign, an amount and a kind


class MatchLine(NamedTuple):
    """A line for several rows gives their total weight and their weighted means."""

    kind: Literal["unit", "match", "identical", "rest", "mean"]
    row: int | None  # whose covariates it shows, if they are one unit's
    cells: list[str]  # the name, the weight, the outcome's one or two, and the prediction
    differs: np.ndarray  # by `covariate_order`


@per_fit
def covariate_order(fit: Fit) -> np.ndarray:
    """Positions in the study: first those that move the predictions most, then as listed."""
    listed = np.array([fit.study.names.index(name) for name in fit.study.roles.covariates])
    return listed[np.argsort(-fit.problem.importance[listed], kind="stable")]


def weight_text(weight: float) -> str:
    return f"{weight:.2%}"


def match_header(fit: Fit, treated: bool) -> list[str]:
    predicted = "Predicted if not treated" if treated else "Predicted if treated"
    labels = [column_label(fit, fit.study.covariates[k].name) for k in covariate_order(fit)]
    return ["Unit", "Weight", *outcome_titles(fit), predicted, *labels]


def written_means(fit: Fit, match: UnitMatch) -> tuple[float, float]:
    """The matches' mean outcome and prediction. One takes up the rounding of the unit's sum."""
    show, effect, treated = fit.amounts, match.effect, bool(fit.study.t[match.row])
    y, unseen = fit.outcome.values[match.row], fit.predictions.under(not treated)
    difference = effect["difference"] if treated else -effect["difference"]
    if not fit.settings.adjust:
        return show.remainder(y, difference), match.weights @ unseen[match.matches]
    mean = effect["matched_outcome"]
    return mean, show.remainder(difference, y, -mean, -unseen[match.row])


def match_lines(fit: Fit, match: UnitMatch, most: int = MOST_LINES) -> list[MatchLine]:
    """The unit, its matches with the heaviest first, and their weighted mean.

    However many the matches are, the lines hold all the weight.
    """
    y, show, order = fit.outcome.values, fit.outcome_amounts, covariate_order(fit)
    unseen = fit.predictions.under(not fit.study.t[match.row])

    def cells(name: str, places: np.ndarray) -> list[str]:
        rows, weights = match.matches[places], match.weights[places]
        mean, predicted = (np.average(values[rows], weights=weights) for values in (y, unseen))
        outcome = mean_outcome_cells(fit, rows, mean)
        return [name, weight_text(weights.sum()), *outcome, show(predicted)]

    def one(row: int, weight: str) -> list[str]:
        return [unit_names(fit)[row], weight, *outcome_cells(fit, row), show(unseen[row])]

    unmarked, together = np.zeros(len(order), bool), _listed_together(fit, match)
    listed = together[:most] if len(together) > most + 1 else together
    rows = match.matches[[places[0] for places in listed]]
    lines = [MatchLine("unit", match.row, one(match.row, ""), unmarked)]
    marks = differing(fit, match.row, rows)[:, order]
    for row, places, differs in zip(rows.tolist(), listed, marks, strict=True):
        if len(places) == 1:
            lines.append(
                MatchLine("match", row, one(row, weight_text(match.weights[places[0]])), differs)
            )
        else:
            lines.append(
                MatchLine("identical", row, cells(f"{len(places):,} identical", places), differs)
            )
    if len(listed) < len(together):
        rest = np.concatenate(together[most:])
        lines.append(MatchLine("rest", None, cells(f"{len(rest):,} more", rest), unmarked))
    outcome, predicted = written_means(fit, match)
    mean = ["Weighted mean", weight_text(match.weights.sum())]
    mean += [*mean_outcome_cells(fit, match.matches, outcome), show(predicted)]
    return [*lines, MatchLine("mean", None, mean, unmarked)]


def _listed_together(fit: Fit, match: UnitMatch) -> list[np.ndarray]:
    """For each line, heaviest first, its places in `match.matches`."""
    keys = line_leaders(fit)[match.matches]
    order = np.argsort(keys, kind="stable")
    lines = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
    return sorted(lines, key=lambda places: (-match.weights[places].sum(), places[0]))


def line_values(fit: Fit, match: UnitMatch, line: MatchLine) -> list[str]:
    """Its covariates, by `covariate_order`."""
    study, order = fit.study, covariate_order(fit)
    if line.row is not None:
        return [member_text(fit, match.row, study.covariates[k].name, line.row) for k in order]
    if line.kind == "rest":
        return [""] * len(order)
    own, theirs = study.x[match.row], study.x[match.matches]
    return [_mean_text(study.covariates[k], own[k], theirs[:, k], match.weights) for k in order]


def _mean_text(covariate: Covariate, own: float, values: np.ndarray, weights: np.ndarray) -> str:
    observed = ~np.isnan(values)
    if covariate.kind == "category" or np.isnan(own) or not observed.any():
        same = ~observed if np.isnan(own) else values == own
        # Rounding must not say that all or none are the same.
        share = np.clip(weights[same].sum(), 0.01 * same.any(), 1 - 0.01 * (not same.all()))
        return f"{share:.0%} same"
    mean = np.average(values[observed], weights=weights[observed])
    if covariate.kind == "date":
        return covariate.text(mean).partition(" ")[0]
    if (show := covariate.amounts) is None:
        return number_text(mean)
    # The mean of small whole numbers, such as 0 and 1, needs decimals of its own.
    needed = 2 if abs(mean) < 10 else 1 if abs(mean) < 100 else 0
    needed *= not (show.grouped or (values[observed] == own).all())
    return replace(show, decimals=max(show.decimals, needed))(mean)


def likeness_note(lines: list[MatchLine]) -> str:
    marks = np.array([line.differs for line in lines[1:] if line.row is not None])
    return f"* marks the {marks.sum():,} of {marks.size:,} values that are unlike the unit's."


def difference_sum(fit: Fit, match: UnitMatch) -> list[SumLine]:
    """From the first and the last of `match_lines` to the unit's `difference`."""
    row, effect, treated = match.row, match.effect, bool(fit.study.t[match.row])
    y, unseen = fit.outcome.values[row], fit.predictions.under(not treated)
    count = "its match" if len(match.matches) == 1 else f"its {len(match.matches):,} matches"
    mean, mean_predicted = written_means(fit, match)
    outcomes = [(_own_label(fit, row), y), (f"Mean of {count}", mean)]
    predicted = [
        ("Its matches, predicted", mean_predicted),
        ("This unit, predicted", unseen[row]),
    ]
    step = 1 if treated else -1  # the treated side always comes first
    lines = [
        (label, sign, value, "")
        for (label, value), sign in zip(outcomes[::step], ("", "−"), strict=True)
    ]
    if fit.settings.adjust:
        lines += [
            (f"{label} if {'not ' * treated}treated", sign, value, "part")
            for (label, value), sign in zip(predicted[::step], ("", "−"), strict=True)
        ]
        adjustment = fit.amounts.remainder(effect["difference"], lines[0][2], -lines[1][2])
        lines.append(("Adjustment for what still differs", "+", adjustment, "subtotal"))
    lines.append(("Its difference", "=", effect["difference"], "total"))
    formats = {"subtotal": fit.amounts, "total": fit.amounts}
    return [
        (label, sign, formats.get(kind, fit.outcome_amounts)(value), kind)
        for label, sign, value, kind in lines
    ]


def _own_label(fit: Fit, row: int) -> str:
    if has_censoring(fit):
        return "This unit counts as"
    level = STATUSES[statuses(fit)[row]] if fit.outcome.follow_up else outcome_text(fit, row)
    return f"Its outcome ({level})" if fit.outcome.binary else "Its outcome"


def flat_sum(fit: Fit, match: UnitMatch) -> list[tuple[str, str, str]]:
    """The same as one column that adds up, with the adjustment's parts in its label."""
    lines = difference_sum(fit, match)
    parts = " − ".join(amount for _, _, amount, kind in lines if kind == "part")
    return [
        (f"Adjustment by prediction: {parts}" if kind == "subtotal" else label, sign, amount)
        for label, sign, amount, kind in lines
        if kind != "part"
    ]


def difference_sentence(fit: Fit, match: UnitMatch) -> str:
    """The same sum on one line."""
    steps = (
        f"{sign} {amount} ({lower_first(label)})"
        for label, sign, amount, kind in difference_sum(fit, match)
        if kind != "part"
    )
    return f"{' '.join(steps).strip()}."
