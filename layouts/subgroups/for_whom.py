"""What the search for differing effects found: the answer, modifiers, segments and targeting."""

from typing import Any

from dash import dcc, html

from ahb.diagnostics.outcome_values import is_weighted
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import (
    Better,
    HeterogeneityRecord,
    Modifier,
    Segment,
    beats_random,
    clear_modifiers,
    segments_differ,
)
from ahb.plots.heterogeneity import MOST_MODIFIERS, modifiers_plot, segments_plot, targeting_plot
from ahb.runs.run import Run
from ahb.wording import heterogeneity as wording
from ahb.wording.better import average_harm_text
from ahb.wording.segments import segment_effect, segment_remarks, segment_rule
from layouts.addresses import run_address
from layouts.better import better_choice
from layouts.explore.segments import segment_address
from layouts.facts import line, table, words, words_title
from layouts.glossary import term
from layouts.parts import (
    caption,
    card,
    div,
    drawn,
    folded,
    holder,
    lead,
    notes,
    notice,
    unbroken,
    waiting,
)


def answer_view(fit: Fit, found: HeterogeneityRecord | None) -> list[Any]:
    if found is None:
        return []
    details = f"{wording.difference_text(fit, found)} {wording.modifiers_text(fit, found)}".strip()
    return [
        html.P(wording.short_answer(found), id="differ-answer"),
        html.P(unbroken(details), id="differ-text"),
    ]


def findings_view(run: Run, fit: Fit, found: HeterogeneityRecord | None) -> list[Any]:
    if found is None:
        return []
    return [
        _modifiers_card(fit, found),
        _segments_card(run, fit, found),
        _targeting_card(run, fit, found),
    ]


def _modifiers_card(fit: Fit, found: HeterogeneityRecord) -> html.Section:
    clear, plots = clear_modifiers(found), waiting("modifiers-holder")
    rest = [each for each in found["modifiers"] if each not in clear]
    if clear:
        listing: list[Any] = [_modifiers_table("modifiers", fit, found, clear)]
        if rest:
            others = _modifiers_table("other-modifiers", fit, found, rest)
            listing.append(folded(f"The others, with no clear sign ({len(rest):,})", others))
        content: list[Any] = [div("table-and-plot", div("stack", *listing), plots)]
    else:
        others = _modifiers_table("other-modifiers", fit, found, rest)
        content = [
            notice("info", "No covariate clearly changes the effect."),
            folded(
                "The tests, and the covariates that came nearest. None is a finding",
                div("table-and-plot", others, plots),
                id="modifiers-fold",
            ),
        ]
    return card(
        "What does the effect vary with?",
        lead(
            "Each [covariate] is tested as a [modifier], and the strongest come first. Each "
            "[p-value] allows for how many were tested."
        ),
        *content,
        dcc.Store("modifiers-ready"),
        id="modifiers-card",
    )


def _modifiers_table(
    table_id: str, fit: Fit, found: HeterogeneityRecord, modifiers: list[Modifier]
) -> html.Div:
    cells = (wording.modifier_cells(fit, found, each) for each in modifiers)
    rows = [line(label, words(course), chance) for label, course, chance in cells]
    titles = ["Covariate", words_title("The effect"), "Test"]
    return table(table_id, "Covariates as modifiers of the effect", titles, rows)


def modifiers_view(fit: Fit, found: HeterogeneityRecord) -> list[Any]:
    figure = modifiers_plot(fit, found)
    mean = "weighted mean" if is_weighted(fit.outcome) else "mean"
    how = f"the {mean} of its units' differences from their matches"
    text = f"Each dot is a group's effect{f': {how}' * fit.has_matches}."
    text += " The tests give steadier rows more say, so they can see what the dots do not."
    if len(clear_modifiers(found)) > MOST_MODIFIERS:
        text += f" The strongest {MOST_MODIFIERS} are drawn."
    return [drawn("modifiers-plot", "The effect along each covariate", figure), caption(text)]


def _segments_card(run: Run, fit: Fit, found: HeterogeneityRecord) -> html.Section:
    title, segments = "For which groups is it larger or smaller?", found["segments"]
    verdict = _verdict("segments-text", segments_differ(found), wording.segments_text(found))
    if not segments:
        return card(title, verdict, id="segments-card")
    share = "Share of the weight" if is_weighted(fit.outcome) else "Share"
    effect = term("held out", "Held-out effect")
    titles = [term("segment", "Segment"), share, effect, term("interval", "95% interval"), "Units"]
    rows = [_segment_line(run, fit, each) for each in segments]
    remarks = notes(f"{rule}: {text}" for rule, text in segment_remarks(fit, segments))
    listing = div(
        "stack",
        table("segments", "The effect in each segment", titles, rows),
        html.Div(remarks, id="segments-notes") if remarks else None,
        caption(
            "These effects come from half of the rows, so they need not average to the overall "
            "effect. Explore, which a link opens, and this tab's other plots give other numbers. "
            "They also use the half that chose the segments, which tends to overstate their gaps."
        ),
    )
    plot = drawn("segments-plot", "The effect in each segment", segments_plot(fit, found, True))
    return card(title, verdict, div("halves", listing, plot), id="segments-card")


def _segment_line(run: Run, fit: Fit, segment: Segment) -> html.Tr:
    rule, address = (
        segment_rule(fit, segment["splits"]),
        segment_address(run, fit, segment["splits"]),
    )
    link = dcc.Link(rule, href=address, title="Open its units in Explore")
    effect, ends = segment_effect(fit, segment)
    return line(link, f"{segment['share']:.0%}", effect, ends, f"{segment['units']:,}")


def _targeting_card(run: Run, fit: Fit, found: HeterogeneityRecord) -> html.Section:
    curves = found["targeting"]
    onward = dcc.Link("Rank a list of new people", href=run_address(run, "people"))
    return card(
        "Would targeting help?",
        lead(
            "[targeting|Targeting] treats first those with the best predicted effect. It is graded "
            "here on rows that the predictions never saw."
        ),
        better_choice(run, fit) if curves and (curves["higher"] or curves["lower"]) else None,
        holder("targeting-holder", targeting_view(fit, found, run.annotations.better)),
        html.P(onward) if beats_random(found) and not run.shared else None,
        id="targeting-card",
    )


def targeting_view(fit: Fit, found: HeterogeneityRecord, better: Better | None) -> list[Any]:
    text = wording.targeting_text(fit, found, better)
    verdict = _verdict("targeting-text", beats_random(found), text)
    if (curves := found["targeting"]) is None or not curves[better or "higher"]:
        return [verdict]
    if better is None:
        return [verdict, caption("Answer the question above to see the curve.")]
    figure, harm = targeting_plot(fit, found, better), average_harm_text(fit, better)
    reading = "Above the dashed line, targeting beats a random choice of as many."
    if not beats_random(found):
        reading = "The dashed line is a random choice, and the gaps from it could be chance."
    return [
        notice("warning", harm) if harm else None,
        verdict,
        drawn("targeting-plot", "The gain from targeting, against a random choice", figure),
        caption(
            f"{reading} The band holds for one share at a time, so the curve's highest point "
            f"flatters it. It is graded on {curves['units']:,} of the {len(fit.focal):,} "
            f"{fit.study.estimand.noun}, as the others served only to learn the ranking, and it "
            "applies to those like them."
        ),
    ]


def _verdict(text_id: str, is_finding: bool, text: str) -> html.Div:
    return html.Div(html.P(unbroken(text)) if is_finding else notice("info", text), id=text_id)
