"""One new person: the expected effect, the rule and the sum, and the closest past cases."""

from typing import Any

from dash import html

from ahb.heterogeneity.records import Better
from ahb.runs.run import Run
from ahb.wording.new_person import EXAMPLES_ONLY, MARKS, NO_NUMBER, NewPerson
from layouts.explore.unit import arm_text
from layouts.facts import label_title, line, table, unit_link, words, words_title
from layouts.parts import caption, card, notice, unbroken


def person_view(
    run: Run, person: NewPerson, name: str, better: Better | None, part: str, *first: Any
) -> html.Section:
    """Its elements' ids start with `part`. What comes `first` is said before the number."""
    if person.outside:
        reason = html.Span(person.line["reason"], id=f"{part}-reason")
        return card(name, notice("info", reason, f" {NO_NUMBER}"))
    before, figure, after = person.sentence(better)
    steps = [line(*cells, className=kind) for *cells, kind in person.sum()]
    return card(
        name,
        *first,
        html.P(
            unbroken(before, html.Strong(figure), after), id=f"{part}-effect", className="effect"
        ),
        html.H3("Where the number comes from"),
        html.P(person.source()),
        html.P([*map(html.Span, person.rule_lines())], id=f"{part}-rule", className="person-rule"),
        html.Table(html.Tbody(steps), id=f"{part}-sum", className="sum"),
        caption(person.sum_note()),
        html.H3("The closest past cases"),
        html.P(EXAMPLES_ONLY),
        _cases(run, person, part),
        caption(MARKS),
    )


def _cases(run: Run, person: NewPerson, part: str) -> html.Div:
    fit = person.fit
    rows = [line("This person", "", "", *person.values(), className="chosen")]
    for case in person.cases():
        treated = bool(fit.study.t[case.row])
        arm = html.Span(arm_text(fit, treated), className="treated" if treated else "control")
        values = [
            html.Mark(f"{text}*") if differs else text
            for text, differs in zip(case.values, case.differs, strict=True)
        ]
        rows.append(line(unit_link(run, fit, case.row), words(arm), case.outcome, *values))
    titles = ["Past case", words_title("Arm"), *map(label_title, person.titles())]
    return table(f"{part}-cases", "This person and the closest past cases", titles, rows)
