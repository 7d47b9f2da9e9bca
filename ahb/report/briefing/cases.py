"""A few units beside their matches: people's records, so only where the author asks for them."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.fit.follow_up import has_censoring
from ahb.fit.unit import NO_MATCHES, UnitMatch, unit_match
from ahb.report.briefing.words import Words
from ahb.wording.counting import outcome_titles
from ahb.wording.matches import (
    MatchLine,
    covariate_order,
    difference_sum,
    line_values,
    match_header,
    match_lines,
)
from ahb.wording.names import unit_names
from ahb.wording.segments import answer_of
from ahb.wording.text import abridged, isolated, without_isolates

MOST_CASES = 3
_MOST_MATCHES, _MOST_TRAITS = 3, 5
_LONGEST_CELL, _LONGEST_TITLE, _LONGEST_NOTE = 20, 32, 240
_ROOM, _GUTTER = 100, 2  # in characters, across a table and between its columns


def check_cases(fit: Fit, notes: Mapping[int, str]) -> None:
    if len(notes) > MOST_CASES:
        raise InputError(
            f"A briefing has room for {MOST_CASES} cases, not {len(notes):,}. Choose or pin fewer "
            "units, or write the full report."
        )
    if notes and not fit.has_matches:
        raise InputError(f"A briefing of this run cannot show cases. {NO_MATCHES}")


def cases(fit: Fit, words: Words, notes: Mapping[int, str]) -> dict[str, Any] | None:
    if not notes:
        return None
    shown = [_case(fit, words, unit_match(fit, row), note) for row, note in notes.items()]
    traits, count = len(fit.study.covariates), min(map(_traits_that_fit, shown))
    for part in (part for case in shown for part in (case, *case["rows"])):
        del part["traits"][count:]
    key = ["Each table lists the matches that count for most."]
    if traits > count:
        key.append(f"It shows the top {count} of {traits:,} characteristics, by importance.")
    if any(differs for case in shown for row in case["rows"] for _, differs in row["traits"]):
        key.append(f"A * marks a value that is noticeably unlike the {words.person}'s own.")
    if has_censoring(fit):
        key.append(
            "Someone who was not followed to the end counts as about their remaining chance, and "
            "others stand in for them, so a figure can pass 0% or 100%."
        )
    elif fit.outcome.binary:
        event = "An event" if fit.outcome.follow_up else f'"{fit.outcome.level_labels[1]}"'
        key.append(f"{isolated(event)} counts as 100%, and otherwise the outcome counts as 0%.")
    return {"shown": shown, "key": " ".join(key)}


def _traits_that_fit(case: dict[str, Any]) -> int:
    """No cell wraps, and a title takes up to three lines."""
    rows = case["rows"]
    titles = ["", "Counts for", *case["outcomes"], *case["traits"]]
    lines = [[r["name"], r["weight"], *r["outcomes"], *(t for t, _ in r["traits"])] for r in rows]
    widths = [
        _GUTTER + max(len(title) / 2.5, *map(len, (*title.split(), *cells)))
        for title, *cells in zip(titles, *lines, strict=True)
    ]
    return max(1, int((np.cumsum(widths)[-len(case["traits"]) :] <= _ROOM).sum()))


def _case(fit: Fit, words: Words, match: UnitMatch, note: str) -> dict[str, Any]:
    treated, outcomes = bool(fit.study.t[match.row]), outcome_titles(fit)
    traits = match_header(fit, treated)[-len(fit.study.covariates) :][:_MOST_TRAITS]
    flags = [
        "This case is not part of the average above." * (not match.in_average),
        "Nobody in the other group is quite like it." * bool(match.effect["poor_overlap"]),
    ]
    name = abridged(isolated(unit_names(fit)[match.row]))
    return {
        "title": f"ID {name}, {words.groups[treated]}",
        "note": textwrap.shorten(note, _LONGEST_NOTE, placeholder=" …"),
        "flags": " ".join(filter(None, flags)),
        "traits": _titles(traits),
        "outcomes": [abridged(title, _LONGEST_TITLE) for title in outcomes],
        "rows": [_row(fit, words, match, line) for line in match_lines(fit, match, _MOST_MATCHES)],
        "sum": _subtraction(fit, words, match),
    }


def _titles(labels: list[str]) -> list[str]:
    """Cut after a word, unless that would leave two alike or one empty."""
    cut = [textwrap.shorten(without_isolates(e), _LONGEST_TITLE, placeholder="…") for e in labels]
    if len({*cut, "…"}) <= len(cut):
        return [abridged(each, _LONGEST_TITLE) for each in labels]
    return list(map(isolated, cut))


def _row(fit: Fit, words: Words, match: UnitMatch, line: MatchLine) -> dict[str, Any]:
    name, weight, *outcomes, _ = line.cells
    is_one = line.kind in ("unit", "match")
    if has_censoring(fit):
        outcomes[0] = outcomes[0].replace("Censored", "Last seen") * is_one
    elif fit.outcome.binary and not is_one:  # the 1 of "20% (1)" would read as a count
        outcomes[0] = outcomes[0].partition(" (")[0]
    names = {
        "unit": f"This {words.person}",
        "match": f"Match, ID {abridged(isolated(name), _LONGEST_CELL)}",
        "identical": f"{name} matches",
        "rest": f"{name}, on average",
        "mean": "Matches' average",
    }
    values = zip(_traits(fit, match, line), line.differs, strict=False)
    return {
        "kind": line.kind,
        "name": names[line.kind],
        "weight": weight,
        "traits": [(abridged(text, _LONGEST_CELL), bool(differs)) for text, differs in values],
        "outcomes": [abridged(text, _LONGEST_TITLE) for text in outcomes],
    }


def _traits(fit: Fit, match: UnitMatch, line: MatchLine) -> list[str]:
    """A question that the table answers with 0 and 1 gets "yes" and "no"."""
    study, texts = fit.study, line_values(fit, match, line)[:_MOST_TRAITS]
    for place, k in enumerate(covariate_order(fit)[:_MOST_TRAITS]):
        name, values = study.names[k], study.x[:, k]
        value = values[match.row if line.row is None else line.row]
        if line.kind == "rest" or np.isnan(value) or not (answer := answer_of(fit, name, value)):
            continue
        same = values[match.matches] == value
        if line.kind == "mean" and not same.all():
            answer = f"{np.clip(match.weights @ same, 0.01 * same.any(), 0.99):.0%} {answer}"
        texts[place] = answer
    return texts


def _subtraction(fit: Fit, words: Words, match: UnitMatch) -> list[tuple[str, str, str]]:
    """Each term's sign, amount and meaning. The treated side comes first."""
    sides = [f"this {words.person}", "the matches"][:: 1 if fit.study.t[match.row] else -1]
    meanings = [*sides, *["for what still differs"] * fit.settings.adjust, "difference"]
    terms = [
        (sign, amount) for _, sign, amount, kind in difference_sum(fit, match) if kind != "part"
    ]
    return [(*_signed(*term), meaning) for term, meaning in zip(terms, meanings, strict=True)]


def _signed(sign: str, amount: str) -> tuple[str, str]:
    """Without two signs in a row."""
    if not amount.startswith("−") or sign in ("", "="):
        return sign, amount
    return ("−", amount[1:]) if sign == "+" else (sign, f"({amount})")
