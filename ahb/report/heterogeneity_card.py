"""What `r.heterogeneity()` returns: tables for programs, and a card for people."""

from dataclasses import dataclass, field

import pandas as pd

from ahb.diagnostics.subgroups import NUMBERS
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    Better,
    HeterogeneityRecord,
    Modifier,
    TargetingPoint,
    clear_modifiers,
)
from ahb.report.cards import Remark, Table, make_card
from ahb.shown import Card, Shown
from ahb.wording import heterogeneity as words
from ahb.wording.segments import segment_effect, segment_remark, segment_remarks, segment_rule


@dataclass(frozen=True, repr=False, eq=False)
class Heterogeneity(Shown):
    p_value: float  # against one effect for all
    modifiers: pd.DataFrame
    segments: pd.DataFrame
    segments_p_value: float | None
    targeting: pd.DataFrame
    targeting_p_value: float | None
    card: Card = field(repr=False)


def shown_heterogeneity(
    fit: Fit, found: HeterogeneityRecord, better: Better | None
) -> Heterogeneity:
    curves = found["targeting"]
    modifiers = pd.DataFrame(found["modifiers"], columns=list(Modifier.__annotations__))
    points = curves[better or "higher"] if curves else []
    return Heterogeneity(
        found["p_value"],
        modifiers.set_index("covariate").astype({"spread": float, "p_beyond": float}),
        _segments(fit, found),
        found["segments_p_value"],
        pd.DataFrame(points, columns=list(TargetingPoint.__annotations__)),
        curves["p_value"] if curves else None,
        _card(fit, found, better),
    )


def _segments(fit: Fit, found: HeterogeneityRecord) -> pd.DataFrame:
    lines = [
        {
            **each["held_out"],
            **{part: segment_remark(fit, each, part) for part in ("reason", "note")},
            "rule": segment_rule(fit, each["splits"]),
            "units": each["units"],
            "share": each["share"],
            "units_held_out": each["held_out"]["units"],
        }
        for each in found["segments"]
    ]
    numbers = [
        name for name in NUMBERS if fit.outcome.binary or not ("risk" in name or "ratio" in name)
    ]
    columns = ["rule", "units", "share", "units_held_out", *numbers, "reason", "note"]
    return pd.DataFrame(lines, columns=columns).astype(dict.fromkeys(numbers, float))


def _card(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> Card:
    modifiers = [words.modifier_cells(fit, found, each) for each in clear_modifiers(found)]
    segments = [
        (segment_rule(fit, each["splits"]), f"{each['share']:.0%}", *segment_effect(fit, each))
        for each in found["segments"]
    ]
    return make_card(
        "For whom does it work?",
        words.short_answer(found),
        f"{words.difference_text(fit, found)} {words.modifiers_text(fit, found)}".strip(),
        Table(("Covariate", "The effect", "Test"), modifiers, 2),
        words.targeting_text(fit, found, better),
        words.segments_text(found),
        Table(("Segment", "Share", "Effect", "95% interval"), segments),
        *(Remark(rule, text, "note") for rule, text in segment_remarks(fit, found["segments"])),
    )
