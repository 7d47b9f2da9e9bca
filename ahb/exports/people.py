"""A list of new people as a file, and the blank one to fill in."""

import os
from pathlib import Path
from typing import BinaryIO

from ahb.atomic import atomic_write, check_destination
from ahb.errors import InputError
from ahb.exports.sheets import Sheet, framed_sheet
from ahb.exports.writers import write_csv, write_excel
from ahb.fit.fit import Fit
from ahb.tables.names import index_levels
from ahb.wording.names import unit_names
from ahb.wording.new_people import CLOSEST
from ahb.wording.ranking import PeopleList, has_own_index
from ahb.wording.text import without_isolates

_WRITERS = {"csv": write_csv, "xlsx": write_excel}
_AFTER = (
    *("cate", "low", "high", "benefit", "cost", "cumulative_cost", "outside", "reason", "rule"),
    *("n_treated", "n_control", "mean_y_treated", "mean_y_control", "correction", "clipping"),
)


def people_sheet(listed: PeopleList) -> Sheet:
    """In the list's order. A caution comes first on every line, so that no sorting loses it."""
    table, names = listed.table, unit_names(listed.fit)
    people = listed.people.iloc[table.index]
    before = table.filter(["rank", "status"]).assign(row=table.index + 1)
    if listed.caution:
        before.insert(0, "caution", without_isolates(listed.caution))
    if has_own_index(listed.people) and not any(people.index.names):
        before["id"] = people.index.to_flat_index()
    own = people.reset_index(drop=True)
    for place, (name, ids) in enumerate(index_levels(people).items()):
        own.insert(place, name, ids)
    after = table.filter(_AFTER)
    for name in ("rule", "reason"):
        after[name] = after[name].map(without_isolates)
    for name in CLOSEST.values():
        after[name] = ["; ".join(names[row] for row in rows) for rows in table[name]]
    return framed_sheet(before, own, after)


def template_sheet(fit: Fit) -> Sheet:
    roles = fit.study.roles
    first = roles.id_column or next(n for n in ("id", "person_id", "") if n not in roles.covariates)
    return Sheet([first, *roles.covariates], 0, [])


def write_sheet(sheet: Sheet, ending: str, file: BinaryIO) -> None:
    _WRITERS[checked_ending(ending)](sheet, file)


def check_list_path(path: Path) -> str:
    """Returns its ending."""
    check_destination(path)
    return checked_ending(path.suffix.lower().removeprefix("."))


def save_people(listed: PeopleList, path: str | os.PathLike[str]) -> None:
    ending = check_list_path(Path(path))
    with atomic_write(path) as file:
        write_sheet(people_sheet(listed), ending, file)


def checked_ending(ending: str) -> str:
    if ending not in _WRITERS:
        raise InputError("A list of people needs a file name that ends in .csv or .xlsx.")
    return ending
