"""What the Diagnostics tab opens with: the verdict, and the flow of rows."""

from typing import Any

from dash import html

from ahb.fit.fit import Fit
from ahb.storage.annotations import Annotations
from ahb.study.study import RowCount
from ahb.wording.check_tables import LEVEL_LABELS
from ahb.wording.options import as_fields
from ahb.wording.sentences import headline_sentence
from ahb.wording.text import arm_titles
from layouts import remembered
from layouts.facts import line, table
from layouts.parts import caption, card, div, holder, icon, unbroken

_TONES = {"problem": "error", "caution": "warning", "ok": "good", "note": "info"}
LEVELS = {level: (_TONES[level], label) for level, label in LEVEL_LABELS.items()}
# A topic's name, and the card that has its evidence.
_TOPICS = {
    "data": ("Data", None),
    "placebo": ("Placebo", "placebo"),
    "balance": ("Balance", "balance"),
    "overlap": ("Overlap", "overlap"),
    "weights": ("Weights", "weights"),
    "rows": ("Rows", "flow"),
    "models": ("Models", "models"),
    "sensitivity": ("Sensitivity", "sensitivity"),
    "stability": ("Stability", "stability"),
}
_UNTRIED = {
    "placebo": "Whether the method finds an effect where there can be none.",
    "stability": "Whether the estimate depends on the seed or on gamma.",
}
_USUAL_LOSSES = ("missing outcome", "held out", "trimmed", "unmatched")


def verdict_card(fit: Fit, annotations: Annotations) -> Any:
    return card("Verdict", holder("verdict", verdict_view(fit, annotations)))


def verdict_view(fit: Fit, annotations: Annotations) -> list[Any]:
    verdict = remembered.verdict(fit, annotations)
    tone = LEVELS[verdict["level"]][0]
    lines = [_finding(*LEVELS[f["level"]], f["topic"], f["text"]) for f in verdict["findings"]]
    lines += [
        _finding("info", "Not run", kind, text)
        for kind, text in _UNTRIED.items()
        if not annotations.check(kind)
    ]
    summary = [
        html.Strong(verdict["headline"], id="verdict-headline"),
        html.P(unbroken(headline_sentence(fit))),
    ]
    return [
        div(f"notice {tone} ruling", icon(tone), html.Div(summary), role="status"),
        html.Ul(lines, className="findings"),
    ]


def _finding(tone: str, level: str, topic: str, text: str) -> html.Li:
    name, place = _TOPICS[topic]
    return html.Li(
        [
            html.Span([icon(tone), level], className="level"),
            html.A(name, href=f"#{place}-card") if place else html.Span(name),
            html.P(unbroken(as_fields(text))),
        ],
        className=tone,
    )


def flow_card(fit: Fit) -> Any:
    read, *losses, analysed = fit.flow
    by_stage = {count.stage: count for count in losses}
    losses = [
        *(count for count in losses if count.stage not in _USUAL_LOSSES),
        *(by_stage.get(stage, RowCount(stage, 0, 0)) for stage in _USUAL_LOSSES),
    ]
    arms = arm_titles(fit)
    if read.neither:
        arms["neither"] = "Neither"

    def counted(count: RowCount, style: str) -> html.Tr:
        numbers = [getattr(count, arm) for arm in arms]
        sign = "−" * (style == "loss")
        cells = [f"{sign}{n:,}" if n else "0" for n in numbers]
        return line(
            count.stage.capitalize(), *cells, className=style + " none" * (not any(numbers))
        )

    rows = [counted(read, ""), *(counted(c, "loss") for c in losses), counted(analysed, "chosen")]
    dropped = bool(len(fit.trimmed) or len(fit.unmatched))
    return card(
        "Flow of rows",
        table("flow", "Flow of rows", ["Rows", *arms.values()], rows),
        caption(
            "Held-out rows only train the models. Trimmed units lie outside the overlap. "
            "Unmatched ones have no box within the limits."
            + " For undecided ones, no box was found and none was ruled out."
            * bool(len(fit.undecided))
            + " These units can still lie in other units' boxes, so the cards below count them."
            * dropped
        ),
        id="flow-card",
    )
