"""A list of new people, and one of them, for a terminal or a notebook."""

from ahb.heterogeneity.records import Better, HeterogeneityRecord
from ahb.prediction.ranking import CHOSEN, TIED
from ahb.report.cards import Remark, Table, make_card
from ahb.shown import Card
from ahb.wording.names import unit_names
from ahb.wording.new_person import EXAMPLES_ONLY, MARKS, NO_NUMBER, NewPerson
from ahb.wording.ranking import PeopleList
from ahb.wording.text import abridged, arm_label

_FIRST, _AROUND_THE_CUTOFF, _LAST = 10, 3, 5


def list_card(listed: PeopleList) -> Card:
    """A long list shows its top, its cut-off and its end."""
    table, titles = listed.table, listed.titles()
    places = {*range(_FIRST), *range(len(table) - _LAST, len(table))}
    if listed.cutoff.limit is not None:
        for statuses in ([CHOSEN], [CHOSEN, TIED]):
            end = int(table["status"].isin(statuses).sum())
            places |= {*range(end - _AROUND_THE_CUTOFF, end + _AROUND_THE_CUTOFF)}
    shown = sorted(place for place in places if 0 <= place < len(table))
    rows, reasons = [], []
    for place, cells in zip(shown, listed.cells(table.index[shown]), strict=True):
        if place and place - 1 not in places:
            rows.append(["…", *[""] * (len(titles) - 1)])
        rows.append([abridged(cells.get(key, "")) for key in titles])
        if "effect" not in cells:
            reasons.append(Remark(abridged(cells["name"]), cells["why"], "note"))
    return make_card(
        f"New people: {len(table):,}",
        Remark("Caution", listed.caution, "caution") if listed.caution else None,
        *listed.summary(),
        Table(list(titles.values()), rows, 3 if listed.better else 1),
        *reasons,
    )


def person_card(
    person: NewPerson, name: str, found: HeterogeneityRecord | None, better: Better | None
) -> Card:
    if person.outside:
        return make_card(name, f"{person.line['reason']} {NO_NUMBER}")
    rows = [["This person", "", "", *person.values()]]
    for case in person.cases():
        values = (text + "*" * int(d) for text, d in zip(case.values, case.differs, strict=True))
        arm = arm_label(person.fit, bool(person.fit.study.t[case.row]))
        rows.append([unit_names(person.fit)[case.row], arm, case.outcome, *values])
    caution = person.caution(found, better)
    return make_card(
        name,
        Remark("Caution", caution, "caution") if caution else None,
        "".join(person.sentence(better)),
        f"{person.source()} {person.line['rule']}",
        Table((), [(label, sign, amount) for label, sign, amount, _ in person.sum()]),
        person.sum_note(),
        EXAMPLES_ONLY,
        Table(["Past case", "Arm", *map(abridged, person.titles())], rows, 2),
        MARKS,
    )
