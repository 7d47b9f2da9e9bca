"""Reading the cells of one column."""

import numpy as np
import pandas as pd
import pytest

from ahb.errors import InputError
from ahb.tables.columns import Column
from ahb.tables.reading import read_table


@pytest.fixture
def read_cells(read):
    def read_column(cells, **options):
        rows = "".join(f"{row};{cell}\n" for row, cell in enumerate(cells))
        reading = read(f"row;x\n{rows}", **options)
        return reading.table["x"], " ".join(reading.notes)

    return read_column


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["$1,234.50", "-$3", "$-4", "($5.25)", "$ (6)"], [1234.5, -3, -4, -5.25, -6]),
        (["1.234,5 €", "−7 €", "12,50-"], [1234.5, -7, -12.5]),
        (["$1,234", "$999"], [1234, 999]),
        ([" $1,234.50 ", " $-   ", "$ -"], [1234.5, 0, 0]),
        (["1.234,50 €", " -   € "], [1234.5, 0]),
        (["SEK 1 234,50", "SEK 7"], [1234.5, 7]),
        (["1", ".a", "#NV", "#¡DIV/0!", "#ERROR!", "2"], [1, *[np.nan] * 4, 2]),
        (["12%", "0.5 %", "0"], [12, 0.5, 0]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1,234", "0,123"], [1.234, 0.123]),
        (["1.234", "1234.567"], [1.234, 1234.567]),
        (["+1", ".5", "2.", "1E-3", "-Inf"], [1, 0.5, 2, 0.001, -np.inf]),
        (["1,5E+03", "2"], [1500, 2]),
        (["1", "NA", "n/a", ".", "#DIV/0!", "", "2"], [1, *[np.nan] * 5, 2]),
        (["0.30000000000000004", "5e-324"], [0.1 + 0.2, 5e-324]),
    ],
)
def test_numbers(read_cells, cells, numbers):
    np.testing.assert_array_equal(read_cells(cells)[0].to_numpy(), np.array(numbers), strict=False)


@pytest.mark.parametrize(("mark", "other"), [(",", "."), (".", ",")])
def test_a_thousand_or_one_is_asked_unless_the_file_tells(read, read_cells, mark, other):
    cells = ["12", f"1{mark}234"]
    with pytest.raises(InputError, match=r'"x" has "1.234" in data row 2.*Set the decimal mark'):
        read_cells(cells)
    assert read_cells(cells, decimal=mark)[0].tolist() == [12, 1.234]
    assert read_cells(cells, decimal=other)[0].tolist() == [12, 1234]
    assert read(f"x;y\n1{mark}234;2{other}5\n").table["x"].tolist() == [1234]
    with pytest.raises(InputError, match="do not settle it"):
        read(f"x;y;z\n1{mark}234;2.5;2,5\n")


@pytest.mark.parametrize(
    "content",
    [
        "pay,n\n850,1\n999,2\n1.234,3\n",
        "pay;item\n850;1.1\n999;1.2\n1.234;2.1\n",
        'pay,picks\n850,"1,2"\n999,3\n"1,234","2,3"\n',
    ],
)
def test_other_columns_cannot_make_a_thousand_smaller_than_the_hundreds(read, content):
    with pytest.raises(InputError, match=r'"pay" has "1.234".*Set the decimal mark'):
        read(content)


def test_between_commas_a_point_is_a_decimal_mark(read):
    assert read("x,y\n1.234,5\n").table["x"].tolist() == [1.234]
    assert read('x,picks\n1.5,"1,2"\n').table["picks"].tolist() == ["1,2"]
    assert read('x,a,b\n1.5,"1,2","2,3"\n').table.iloc[0].tolist() == [1.5, "1,2", "2,3"]
    with pytest.raises(InputError, match="decimal mark"):
        read('x,picks\n1.234,"1,2"\n')


@pytest.mark.parametrize(
    ("cells", "named"),
    [
        (["1,5", "2.000,5", "about 3"], "about 3"),
        (["1.5", "2.5", "3,5"], "3,5"),
        (["0.12", "0.5", "12%"], "12%"),
        (["$5", "€5"], "5"),
        (["5 EUR", "6 USD"], "5 EUR"),
        (["1", "2", "None"], "None"),
        (["1", "2", "-"], "-"),
        (["1", "2", "2-"], "2-"),
        (["1", "2", "<5"], "<5"),
        (["1", "2", "10²"], "10²"),
        (["1", "2", "0x1F"], "0x1F"),
    ],
)
def test_a_cell_in_doubt_is_named_when_the_column_is_used(read_cells, cells, named):
    column, notes = read_cells(cells)
    assert 'Column "x" stays' in notes
    assert Column(column).kind == "number"
    with pytest.raises(InputError, match=f'"x" has ".?{named}" in data row'):
        Column(column).numbers()


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "0", "7"],
        ["9007199254740993", "1"],
        ["None", "NA", "Mild"],
        ["=1+1", "</script>"],
        ["(1)", "(2)"],
        ["CHF001", "CHF120"],
        ["5 mg", "10 mg"],
    ],
)
def test_text_stays_as_typed(read_cells, cells):
    assert read_cells(cells)[0].tolist() == cells


@pytest.mark.parametrize("form", ["{} kg", "{}kg", "{},0 Kč", "{} kg/m2"])
def test_a_unit_after_every_number_is_dropped(read_cells, form):
    column, notes = read_cells(map(form.format, range(50, 80)))
    assert (column.tolist(), "Dropped" in notes) == (list(range(50, 80)), True)


@pytest.mark.parametrize(
    ("form", "odd", "named"),
    [
        ("{} kg", "154 lb", "154 lb"),
        ("{} months", "3", "30 months"),
        ("1:{}", "2:00", "1:30"),
        ("'{}", "'7", "'30"),
    ],
)
def test_many_measures_never_become_categories(read_cells, form, odd, named):
    column = Column(read_cells([*map(form.format, range(30, 60)), odd])[0])
    assert column.kind == "number"
    with pytest.raises(InputError, match=f'"x" has "{named}" in data row'):
        column.numbers()


def test_numbered_names_are_categories(read_cells):
    classes = [f"{year}{stream}" for year in range(1, 13) for stream in "abc"]
    for cells in (classes, [f"Site {number}" for number in range(30)]):
        column = read_cells(cells)[0]
        assert (column.tolist(), Column(column).kind) == (cells, "category")


def test_the_notes_say_how_na_was_read(read_cells):
    assert '"NA" stays a category' in read_cells(["EU", "NA"])[1]
    column, notes = read_cells(["yes", "NA", "no"])
    assert column.isna().tolist() == [False, True, False]
    assert '"NA" is missing (1 cell)' in notes


def test_a_windows_file_full_of_euro_signs(read):
    content = "id,t,w\n" + "".join(f"{row},{row % 2},€5\n" for row in range(100))
    assert read(content.encode("cp1252")).table["w"].tolist() == [5] * 100


@pytest.mark.parametrize(
    ("cells", "encoding"), [(["a"] * 4 + ["≥65"], "utf-8"), (["é"] * 100, "cp1252")]
)
def test_odd_letters_do_not_sway_the_encoding(read, cells, encoding):
    content = "#,t,w\n" + "".join(f"{row},{row % 2},{cell}\n" for row, cell in enumerate(cells))
    assert read(content.encode(encoding)).table["w"].tolist() == cells


def test_accents_are_joined_to_their_letters(read_cells):
    assert read_cells(["Ko\u0308ln", "K\xf6ln"])[0].tolist() == ["K\xf6ln"] * 2


def test_missing_codes(read):
    content = "a;b;c\n-99;9;x\n-99,0;1;Refused\n2,5;-99;y\n9;refused;9\n"
    options = {"missing": [-99, "refused"], "column_missing": {"b": 9}}
    for types in ({}, {"a": "category"}):
        gaps = read(content, types=types, **options).table.isna().astype(int).to_dict("list")
        assert gaps == {"a": [1, 1, 0, 0], "b": [1, 0, 1, 1], "c": [0, 1, 0, 0]}
    assert read(content, **options).table["b"][1] == 1


def test_chosen_types(read_cells):
    assert Column(read_cells(["1", "2", "3+"], types={"x": "category"})[0]).kind == "category"
    assert read_cells(["1.100", "1.10"], types={"x": "text"})[0].tolist() == ["1.100", "1.10"]
    assert read_cells(["007"], types={"x": "number"})[0].tolist() == [7]
    for wanted in ("number", "date"):
        with pytest.raises(InputError, match='"x" has "soon" in data row 2'):
            read_cells(["", "soon"], types={"x": wanted})


@pytest.mark.parametrize(
    ("cells", "dates"),
    [
        (["2024-02-01", "NA", "2024/2/3"], ["2024-02-01", None, "2024-02-03"]),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "2/13/2024 1:05 PM"], ["2024-01-02", "2024-02-13 13:05"]),
        (["01.02.2024 07:30:15"], ["2024-02-01 07:30:15"]),
        (["5 Jan 2024", "March 7, 2024", "09feb2024"], ["2024-01-05", "2024-03-07", "2024-02-09"]),
        (["01FEB2024:07:30:15", "Monday, February 5, 2024"], ["2024-02-01 07:30:15", "2024-02-05"]),
        (["1. 2. 2024", "2024. 02. 03."], ["2024-02-01", "2024-02-03"]),
        (["05-Jan-55", "25/12/07"], ["1955-01-05", "2007-12-25"]),
        (
            ["2024-02-01T01:00:00+02:00", "2024-02-01T01:00Z"],
            ["2024-01-31 23:00", "2024-02-01 01:00"],
        ),
    ],
)
def test_dates(read_cells, cells, dates):
    assert read_cells(cells)[0].tolist() == pd.to_datetime(dates, format="ISO8601").tolist()


@pytest.mark.parametrize("cells", [["01/02/2024", "03/04/2024"], ["13/02/2024", "02/13/2024"]])
def test_day_and_month_are_never_guessed(read_cells, cells):
    column, notes = read_cells(cells)
    assert column.tolist() == cells
    assert "Set the date order" in notes
    with pytest.raises(InputError, match="date order"):
        Column(column).dates()


def test_the_date_order_is_obeyed(read_cells):
    for order, month in (("dmy", 2), ("mdy", 1)):
        assert read_cells(["01/02/2024"], date_order=order)[0][0].month == month


def test_full_width_digits_are_numbers(read):
    wide = {code: code + 0xFEE0 for code in map(ord, "0123456789.-")}
    rows = "12.5,2024-02-01,7\n-3,2024-02-02,8\n".translate(wide)
    table = read(f"x,day,code\n{rows}4.25,2024-02-03,9\n", types={"code": "text"}).table
    assert table["x"].tolist() == [12.5, -3, 4.25]
    assert table["day"].dt.day.tolist() == [1, 2, 3]
    assert table["code"].tolist() == ["7".translate(wide), "8".translate(wide), "9"]


def test_spellings_that_differ_in_padding_or_accents_are_one_value(tmp_path):
    towns = ["Köln ", "Ko\u0308ln", "\xa0", "Köln", "\xa0Lyon"]
    lines = [f"{n},{town}\n" for n, town in enumerate(towns)]
    (tmp_path / "towns.csv").write_text("n,town\n" + "".join(lines), "utf-8")
    read = read_table(tmp_path / "towns.csv")["town"]
    assert read.fillna("gap").tolist() == ["Köln", "Köln", "gap", "Köln", "Lyon"]
