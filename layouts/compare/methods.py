"""Each method's estimate, as a forest plot and a table."""

from typing import Any

from dash import html

from ahb.baselines.compare import comparison_notes
from ahb.baselines.experiment import experimental_effect
from ahb.diagnostics.balance import step_gaps
from ahb.diagnostics.results import Comparison, MethodResult, SkippedMethod
from ahb.fit.findings import WORST_GOOD_SMD
from ahb.fit.fit import Fit
from ahb.plots.forests import comparison_plot
from ahb.wording.sentences import method_cells
from ahb.wording.text import term_label
from layouts.facts import flagged, line, table, words, words_title
from layouts.glossary import term
from layouts.parts import caption, drawn, notes


def comparison_view(fit: Fit, methods: Comparison | None) -> list[Any]:
    if not methods:
        return []
    benchmark = experimental_effect(fit)
    titles = [
        "Method",
        "Estimate",
        term("interval", "95% interval"),
        *["Gap to the experiment"] * (benchmark is not None),
        "Units kept",
        term("effective sample size", "Effective matches"),
        term("SMD", "Worst SMD"),
        words_title("Least balanced"),
    ]
    rows = [_line(fit, method, benchmark, len(titles) - 1) for method in methods]
    figure = comparison_plot(fit, methods, benchmark)
    return [
        drawn("forest", "Each method's estimate. The table below has the numbers.", figure),
        table("methods", "Estimates by method", titles, rows),
        notes(comparison_notes(fit, methods)),
        None
        if benchmark is None
        else caption(
            f"The randomised experiment on the same treated men found {fit.amounts(benchmark)}. "
            "That is an estimate too, with sampling noise of its own."
        ),
        caption(
            "The intervals cover sampling noise, not the bias from poor matches: distrust a narrow "
            "one beside a large SMD. A method that keeps fewer units gives the effect on those "
            f"only.{_like_for_like(fit)}"
        ),
    ]


def _like_for_like(fit: Fit) -> str:
    if not fit.settings.adjust:
        return ""
    before = step_gaps(fit)[fit.step_before_tilt].max()
    return (
        " AHB's last step balances means on purpose, and the others have no such step. Before "
        f"it, AHB's worst SMD is {before:.2f}."
    )


def _line(
    fit: Fit, method: MethodResult | SkippedMethod, benchmark: float | None, columns: int
) -> html.Tr:
    if method["skipped"] is not None:
        return line(method["label"], words(f"Skipped. {method['skipped']}", columns))
    estimate, interval, kept, size, worst = method_cells(fit, method)
    gap = [] if benchmark is None else [fit.amounts(method["estimate"] - benchmark, True)]
    balance = flagged(worst, method["worst_smd"] > WORST_GOOD_SMD)
    return line(
        *(method["label"], estimate, interval, *gap, kept, size, balance),
        words(method["worst_term"] and term_label(fit, method["worst_term"])),
        className="chosen" if method["method"] == "ahb" else "",
    )
