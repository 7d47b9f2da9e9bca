"""Overlap, effective sample size, and the units that deserve a look."""

from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.amounts import number_text
from ahb.diagnostics.outcome_values import is_weighted, outcome_sd
from ahb.diagnostics.overlap import LARGEST_GOOD_GAP, heaviest, overlap
from ahb.diagnostics.verdict import LARGEST_GOOD_SHARE
from ahb.fit.findings import FEWEST_EFFECTIVE_MATCHES
from ahb.fit.fit import Fit
from ahb.plots.models import overlap_plot
from ahb.runs.run import Run
from ahb.wording.sentences import outcome_text
from ahb.wording.text import arm_label, arm_titles, column_label
from layouts import remembered
from layouts.facts import flagged, line, table, unit_link, words, words_title
from layouts.parts import aria, caption, card, div, drawn, holder, lead, notice

_UNITS_A_PAGE = 10


def overlap_cards(run: Run, fit: Fit) -> list[Any]:
    shared = card(
        "Overlap",
        lead(
            "Is there someone to compare with? Where the arms do not [overlap] on the "
            "[propensity], a few matches carry much of the weight and the [effective sample size] "
            "falls."
        ),
        div("split", _overlap_plot(fit), _arms_table(fit)),
        id="overlap-card",
    )
    return [shared, div("halves", _heaviest_card(run, fit), _poor_card(run, fit))]


def _overlap_plot(fit: Fit) -> Any:
    return drawn("overlap", "The propensity by arm, before and after matching", overlap_plot(fit))


def _chance(share: float) -> str:
    """Rounding must not turn a small chance into none, or a large one into certainty."""
    return "<0.1%" if share < 0.0005 else ">99.9%" if share >= 0.9995 else f"{share:.1%}"


def _arms_table(fit: Fit) -> Any:
    arms = overlap(fit).to_dict("records")

    def size(value: float) -> Any:
        return flagged(f"{value:,.{int(value < 100)}f}", value < FEWEST_EFFECTIVE_MATCHES)

    rows = [
        line("Rows", *(f"{arm['rows']:,}" for arm in arms)),
        line("Given any weight", *(f"{arm['used']:,}" for arm in arms)),
        line("Effective size before matching", *(size(arm["ess_before"]) for arm in arms))
        if is_weighted(fit.outcome)
        else None,
        line("Effective size in boxes", *(size(arm["ess_boxes"]) for arm in arms))
        if fit.settings.adjust
        else None,
        line("Effective size of the matches", *(size(arm["ess_matches"]) for arm in arms))
        if "ess_matches" in arms[0]
        else None,
        line("Effective sample size", *(size(a["ess_after"]) for a in arms), className="chosen"),
        line("Largest share of the weight", *(_share(arm["largest_share"]) for arm in arms)),
        line("Lowest propensity", *(_chance(arm["propensity_min"]) for arm in arms)),
        line("Highest propensity", *(_chance(arm["propensity_max"]) for arm in arms)),
        line("Outside the other arm's range", *(f"{arm['outside']:,}" for arm in arms)),
    ]
    titles = ["Arm", *arm_titles(fit).values()]
    return table("arms", "Overlap by arm", titles, [row for row in rows if row is not None])


def _share(share: float) -> Any:
    return flagged(_chance(share), share > LARGEST_GOOD_SHARE)


def _named(run: Run, fit: Fit, row: int) -> list[Any]:
    """Under the ATE both arms are listed, so each unit says which it is of."""
    arm = html.Small(arm_label(fit, fit.study.t[row]))
    return [unit_link(run, fit, row), *([" ", arm] if fit.study.estimand.covers_both_arms else [])]


def _heaviest_card(run: Run, fit: Fit) -> Any:
    noun = fit.study.estimand.match_noun
    rows = [
        line(
            _named(run, fit, unit["row"]),
            _share(unit["share"]),
            *([number_text(unit["sample_weight"])] if "sample_weight" in unit else []),
            outcome_text(fit, unit["row"]),
            _chance(unit["propensity"]),
        )
        for unit in heaviest(fit, _UNITS_A_PAGE).to_dict("records")
    ]
    titles = [
        "Unit",
        "Share of its arm's weight",
        *["Sampling weight"] * (fit.outcome.sampling is not None),
        column_label(fit, fit.outcome.name),
        "Propensity",
    ]
    return card(
        f"Heaviest {noun}",
        lead(
            "An error in one of these outcomes moves the estimate by about its share of that "
            "error. Each links to its box."
        ),
        table("heaviest", f"Heaviest {noun}", titles, rows),
        id="weights-card",
    )


def _poor_card(run: Run, fit: Fit) -> Any:
    count = len(remembered.poorly_matched(fit))
    pages = -(-count // _UNITS_A_PAGE)
    pager = dmc.Pagination(
        id="poor-page", total=max(pages, 1), value=1, size="sm", withControls=False
    )
    return card(
        "Poorly matched units",
        lead(
            f"{count:,} of {len(fit.units):,} lie outside the overlap or are unlike their matches."
            + " Worst first; each links to its box." * bool(count)
        ),
        holder("poor-holder", poor_view(run, fit, 1)),
        html.Nav(pager, hidden=pages < 2, **aria(label="Pages of poorly matched units")),
        id="poor-card",
    )


def poor_view(run: Run, fit: Fit, page: int) -> Any:
    poor, show = remembered.poorly_matched(fit), fit.amounts
    if poor.empty:
        return notice("good", "Every unit lies in the overlap and resembles its matches.")
    rows = [
        line(
            _named(run, fit, unit["row"]),
            show(unit["gap"], signed=True),
            f"{unit['matches']:,}",
            _chance(unit["propensity"]),
            words(unit["reason"].capitalize()),
        )
        for unit in poor.iloc[(page - 1) * _UNITS_A_PAGE :][:_UNITS_A_PAGE].to_dict("records")
    ]
    titles = ["Unit", "Mismatch", "Matches", "Propensity", words_title("Why")]
    return [
        table("poor", "Poorly matched units", titles, rows),
        caption(
            "The mismatch is the unit's predicted outcome in the other arm, less that of its "
            f"matches. Beyond {show(LARGEST_GOOD_GAP * outcome_sd(fit.outcome))} either way, "
            "a unit counts as unlike them."
        ),
    ]
