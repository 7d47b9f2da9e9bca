"""Cells and rows that lie outside the data, and those that only seem to."""

import pandas as pd
import pytest
import python_calamine

from ahb.tables.reading import grid
from tests.tables.test_formats import opendocument, workbook

TABLE = pd.DataFrame({"t": [0, 1] * 25, "x": range(50), "y": [k * 1.5 for k in range(50)]})
ROWS = [list(TABLE), *TABLE.astype(object).to_numpy().tolist()]


def with_cells(cells, rows=ROWS, **before):
    def change(book):
        for place, value in cells.items():
            book["Data"][place] = value

    return workbook(change, **before, Data=rows)


@pytest.fixture
def areas(monkeypatch):
    """How many cells the library lays out for each sheet that is read."""
    seen = []

    class Watched:
        def __init__(self, file):
            self.book = python_calamine.CalamineWorkbook.from_filelike(file)

        def __getattr__(self, name):
            return getattr(self.book, name)

        def get_sheet_by_name(self, *name, **options):
            sheet = self.book.get_sheet_by_name(*name, **options)
            seen.append(sheet.height * sheet.width)
            return sheet

    class Library:
        CalamineWorkbook = type("Opener", (), {"from_filelike": Watched})

        def __getattr__(self, name):
            return getattr(python_calamine, name)

    monkeypatch.setattr(grid, "calamine", Library())
    return seen


@pytest.mark.parametrize(
    "cells",
    [
        *({place: "note"} for place in ("Z100000", "CV1000000", "XFD1048576", "B90000", "D54")),
        *({place: "note"} for place in ("XFD1", "XFD7", "F1", "F20", "Z53", "C53")),
        {"C70000": 42},
        {"H9": 42},
        {"Y5000": "note", "Z5000": "by Ann", "AX3": 7, "A800000": "more"},
        {f"K{line}": "note" for line in range(200, 212)},
    ],
    ids=lambda cells: next(iter(cells)),
)
def test_stray_cells_are_skipped_with_a_note_and_never_laid_out(read, areas, cells):
    reading = read(with_cells(cells))
    pd.testing.assert_frame_equal(reading.table, TABLE)
    assert str(next(iter(cells.values()))) in " ".join(reading.cautions)
    assert max(areas) < 1_100_000


def test_a_stray_cell_moves_neither_rows_nor_merges_nor_the_choice_of_sheet(read):
    def change(book):
        book["Cover"]["ZZ90000"] = book["Data"]["ZZ90000"] = "note"
        book["Data"].merge_cells("B5:B6")

    rows = [["Title"], [], [], *([None, *row] for row in ROWS)]
    reading = read(workbook(change, Cover=[["About"]], Data=rows))
    assert (reading.options.sheet, reading.options.header_row) == ("Data", 4)
    pd.testing.assert_frame_equal(reading.table, TABLE.assign(t=[0, 0, *TABLE["t"][2:]]))


def test_data_beyond_a_gap_is_kept(read):
    cells = {"A9000": 1, "B9000": 50, "C9000": 75, "ZZ1": "died", "ZZ3": "yes"}
    reading = read(with_cells(cells))
    assert (reading.table.shape, reading.cautions) == ((51, 4), ())
    assert reading.table.iloc[-1, :3].tolist() == [1, 50, 75]
    assert reading.table["died"].dropna().to_dict() == {1: "yes"}


def test_a_stray_cell_in_opendocument_or_csv(read, areas):
    def row(*cells, before=""):
        text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{''.join(map(text.format, cells))}</table:table-row>"

    blanks = '<table:table-cell table:number-columns-repeated="99"/>'
    gap = '<table:table-row table:number-rows-repeated="{}">' + blanks + "</table:table-row>"
    rows = gap.format(2) + "".join(row(*each) for each in ROWS)
    rows += gap.format(899_946) + row("note", before=blanks)
    reading = read(opendocument(rows))
    pd.testing.assert_frame_equal(reading.table, TABLE)
    assert "CV900000" in reading.cautions[0] and reading.options.header_row == 3
    assert max(areas) < 10_000
    text = TABLE.to_csv(index=False).replace("\n", ",,,\n") + ",,,,,\n" * 30 + ",,,,,note\n"
    pd.testing.assert_frame_equal(read(text).table, TABLE)


# The sums are 5, 37.5 and 4,130; the means 0.5, 3.75 and 413.
REGIONS = "region;t;y;n\n" + "".join(
    f"R{at};{at % 2};{y};{n}\n"
    for at, (y, n) in enumerate(
        zip([3.5, 4, 2, 5, 6, 1, 4, 3, 2, 7], [*range(10, 900, 100), 440], strict=True)
    )
)


@pytest.mark.parametrize("name", ["Somme", "Mean", "Total", "Average", "Media"])
@pytest.mark.parametrize("numbers", ["0;4;300", "1;4;413", "1;3.75;20", "1;;"])
def test_a_real_last_row_is_kept_whatever_its_name(read, name, numbers):
    reading = read(f"{REGIONS}{name};{numbers}\n")
    assert reading.table["region"].tolist()[9:] == ["R9", name]
    assert any("not the totals" in note for note in reading.notes)


@pytest.mark.parametrize(
    "footer",
    [
        "Somme;5;37.5;4130",
        "Total;5;38;4,130",
        "Total:;;37.5;",
        "Total;50%;37.5;4130",
        "Mean;0.5;3.8;413",
        "Mean;1;3.75;413",
        "Total;5;37.5;4130\nMean;0.50;3.75;413\nSource: our survey;;;",
        "All regions;5;37.5;4130",
        ";5;37.5;4130",
        ";;;4130",
    ],
)
@pytest.mark.parametrize("marks", [".,", ",."])
def test_a_row_of_the_totals_is_dropped(read, footer, marks):
    reading = read(f"{REGIONS}{footer}\n".translate(str.maketrans(".,", marks)))
    assert (len(reading.table), reading.table["n"].sum()) == (10, 4130)
    assert len(reading.cautions) == footer.count("\n") + 1


def test_a_real_row_above_the_total_is_kept_and_a_wrong_total_is_pointed_out(read):
    reading = read(f"{REGIONS}Somme;0;4;300\nTotal;5;41.5;4430\n")
    assert reading.table["region"].tolist()[9:] == ["R9", "Somme"]
    stale = read(f"{REGIONS}Total;4;30.5;3690\n")
    assert len(stale.table) == 11 and "not the totals" in stale.cautions[0]
