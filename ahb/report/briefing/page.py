"""The whole briefing, and writing it to disk."""

import os
from collections.abc import Callable, Mapping

from jinja2.filters import do_mark_safe

from ahb.atomic import atomic_write
from ahb.diagnostics.outcomes import own_outcome
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.heterogeneity.analysis import find_heterogeneity
from ahb.plots import theme
from ahb.report.briefing.cases import cases, check_cases
from ahb.report.briefing.finding import comparison, finding
from ahb.report.briefing.fitting import type_size
from ahb.report.briefing.further import further_lines
from ahb.report.briefing.trust import trust
from ahb.report.briefing.whom import for_whom
from ahb.report.briefing.words import plain_words, with_short_labels
from ahb.report.disclosure import fewest_rows
from ahb.report.page import check_page_path
from ahb.report.paper import LEVEL_WORDS
from ahb.report.safe_checks import outcome_means_are_safe, safe_sensitivity
from ahb.report.templating import render
from ahb.report.withholding import unnamed
from ahb.storage.annotations import Annotations
from ahb.wording.text import abridged

_LONGEST_TITLE = 160


def briefing_html(
    fit: Fit,
    annotations: Annotations,
    notes: Mapping[int, str] | None = None,
    *,
    title: str | None = None,
) -> str:
    """Aggregates, plus each row in `notes` beside its matches. It starts no slow work."""
    check_cases(fit, notes or {})
    fit, fewest = with_short_labels(fit), fewest_rows(fit)
    blind, better = unnamed(fit), annotations.better
    words = plain_words(blind, fewest)
    checks = trust(blind, annotations, safe_sensitivity(fit), words)
    shows_means = outcome_means_are_safe(fit) and own_outcome(fit)["support"] >= fewest
    question = f"Does {words.treatment} change {words.outcome}?"
    title = abridged(title, _LONGEST_TITLE) if title else question
    body = render(
        "briefing_body.html",
        title=title,
        name=abridged(annotations.name),  # often a file's, so no heading
        date=fit.provenance.created[:10],
        words=words,
        level_words=LEVEL_WORDS | {"caution": "Caution"},
        finding=finding(blind, words, better, bool(checks["failed"])),
        comparison=comparison(blind, words, shows_means),
        trust=checks,
        whom=for_whom(fit, words, annotations.heterogeneity, better),
        further=further_lines(blind, annotations.outcomes),
        cases=cases(fit, words, notes or {}),
    )
    size = type_size(body)
    return render("briefing.html", title=title, body=do_mark_safe(body), size=size, theme=theme)


def with_heterogeneity(fit: Fit, annotations: Annotations) -> Annotations:
    if annotations.heterogeneity:
        return annotations
    return annotations.changed(heterogeneity=find_heterogeneity(fit))


def refuse_options(given: Mapping[str, bool], spell: Callable[[str], str] = str) -> None:
    """`given` says which of the full report's options were used, and `spell` names one."""
    if names := [spell(name) for name, is_given in given.items() if is_given]:
        them = "it" if len(names) == 1 else "them"
        raise InputError(
            f"A briefing has no place for {', '.join(names)}. Leave {them} out, or write the full "
            "report."
        )


def save_briefing(
    path: str | os.PathLike[str],
    fit: Fit,
    annotations: Annotations,
    notes: Mapping[int, str],
    title: str | None,
) -> Annotations:
    """Returns the annotations, with the search for differing effects if it had to be run."""
    check_page_path(path)
    check_cases(fit, notes)
    annotations = with_heterogeneity(fit, annotations)
    page = briefing_html(fit, annotations, notes, title=title)
    with atomic_write(path) as file:
        file.write(page.encode(errors="backslashreplace"))
    return annotations
