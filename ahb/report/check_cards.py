"""The cards of the checks' results, which must be in the present labels already."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ahb.baselines.one_unit import UnitComparison
from ahb.diagnostics.results import BiasBound, Placebo, Sensitivity, Stability, Subgroup, Verdict
from ahb.effects.estimate import Effect
from ahb.fit.fit import Fit
from ahb.report.cards import Block, Remark, Table, make_card
from ahb.report.result_cards import effect_table
from ahb.shown import Card, Shown
from ahb.wording import check_tables as tables
from ahb.wording.matches import weight_text
from ahb.wording.names import unit_names
from ahb.wording.sentences import outcome_phrase, outcome_text
from ahb.wording.text import abridged, column_label, column_list, isolated


def verdict_card(found: Verdict) -> Card:
    remarks = (
        Remark(tables.LEVEL_LABELS[each["level"]], each["text"], each["level"])
        for each in found["findings"]
    )
    return make_card(f"Verdict: {found['headline']}", *remarks)


def placebo_card(fit: Fit, found: Placebo) -> Card:
    dropped = column_list(fit, found["dropped"])
    return make_card(
        f"Placebo test on {column_label(fit, found['outcome'])}",
        _placebo_remark(found),
        effect_table(_effect(found)),
        f"It averages over {found['units']:,} units"
        + (f", and did not match on {dropped}." if dropped else "."),
        *_notes(found["notes"]),
    )


def placebos_card(found: Iterable[Placebo]) -> Card:
    remarks: list[Block] = list(map(_placebo_remark, found))
    return make_card("Placebo tests", *(remarks or ["None has been run."]))


def _placebo_remark(found: Placebo) -> Remark:
    if found["passed"]:
        return Remark("Passed", found["text"], "ok")
    return Remark("Failed", found["text"], "problem")


def sensitivity_card(fit: Fit, found: Sensitivity) -> Card:
    table = Table(tables.BENCHMARK_TITLES, tables.benchmark_rows(fit, found))
    title = "Sensitivity to hidden confounding"
    return make_card(title, found["text"], table, *_notes(found["notes"]))


def bound_card(fit: Fit, found: BiasBound) -> Card:
    rows = [*zip(tables.BENCHMARK_TITLES[1:], tables.bound_cells(fit, found), strict=True)]
    rows.append(("95% interval, widened by it", fit.amounts.interval(found["low"], found["high"])))
    return make_card("The most that such a hidden confounder can do", Table((), rows))


def stability_card(fit: Fit, found: Stability) -> Card:
    stable = found["stable"]
    return make_card(
        "Stability",
        Remark("Stable" if stable else "Not stable", found["text"], "ok" if stable else "caution"),
        Table(tables.RERUN_TITLES, [tables.rerun_cells(fit, each) for each in found["runs"]]),
        *_notes(found["notes"]),
    )


def subgroup_card(fit: Fit, found: Subgroup) -> Card:
    rows = [
        ("Units", f"{found['units']:,}"),
        ("Share of the average", f"{found['share']:.1%}"),
        ("Treated rows used", f"{found['n_treated']:,}"),
        ("Control rows used", f"{found['n_control']:,}"),
    ]
    title = f"Effect on {outcome_phrase(fit)} in a subgroup"
    if found["reason"]:
        return make_card(title, Remark("No estimate", found["reason"], "caution"), Table((), rows))
    rows.append(("Effective size", f"{found['effective_size']:,.0f}"))
    rows.append(("Worst SMD", f"{found['worst_smd']:.2f}"))
    effect = effect_table(_effect(found), fit.outcome.symbol)
    return make_card(title, effect, Table((), rows), *_notes(filter(None, [found["note"]])))


@dataclass(frozen=True, repr=False)
class ShownComparison(Shown, UnitComparison):
    card: Card


def shown_comparison(fit: Fit, found: UnitComparison) -> ShownComparison:
    study, names, rows = fit.study, fit.study.roles.covariates, []
    for place, (method, _) in enumerate(found.values.index):
        row, weight = found.rows[place], found.weights[place]
        values = (
            isolated(study.covariate(name).text(study.values(name)[row]))
            + ("*" if found.differs[name].iloc[place] else " ")
            for name in names
        )
        own = method, unit_names(fit)[row], "" if np.isnan(weight) else weight_text(weight)
        rows.append([*own, outcome_text(fit, row), *values])
    labels = (abridged(column_label(fit, name)) for name in (study.roles.outcome, *names))
    card = make_card(
        "One unit's matches under each method",
        Table(["Matched by", "Unit", "Weight", *labels], rows, 2),
        f"* differs from the unit. Its box holds {found.box_matches:,} of the other arm.",
        *_notes(f"{method}: {reason}" for method, reason in found.skipped.items()),
    )
    return ShownComparison(**vars(found), card=card)


def _effect(record: Any) -> Effect:
    return Effect(**{name: record.get(name) for name in Effect.__dataclass_fields__})


def _notes(notes: Iterable[str]) -> list[Remark]:
    return [Remark("Note", note, "note") for note in notes]
