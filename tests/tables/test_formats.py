"""Workbooks, and the formats that store types and labels."""

import io
import zipfile
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from ahb.errors import InputError
from ahb.tables import limits

WRITERS = {
    "xlsx": lambda table, path: table.to_excel(path, index=False),
    "parquet": lambda table, path: table.to_parquet(path),
    "dta": lambda table, path: table.to_stata(path, write_index=False, version=118),
    "old.dta": lambda table, path: table.to_stata(path, write_index=False, version=114),
    "sav": pyreadstat.write_sav,
    "xpt": pyreadstat.write_xport,
}


@pytest.fixture
def saved(tmp_path):
    def save(kind, table, **options):
        WRITERS[kind](table, tmp_path / f"table.{kind}", **options)
        return (tmp_path / f"table.{kind}").read_bytes()

    return save


def workbook(change=lambda book: None, **sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(content)
    return content.getvalue()


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_table(people, read, saved, kind):
    people.loc[3, ["score", "city"]] = np.nan, ""
    table = read(saved(kind, people)).table
    pd.testing.assert_frame_equal(table, people.replace("", np.nan), check_exact=True)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.to_parquet())), table)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_cut_off_file_gets_a_message(people, read, saved, kind):
    content = saved(kind, people)
    for share in (0.013, 0.51, 0.93):
        with pytest.raises(InputError, match=r'"study\.csv" .*cut off'):
            read(content[: int(len(content) * share) | 1])


@pytest.mark.parametrize("kind", WRITERS)
def test_the_row_limit_holds_in_every_format(people, read, saved, monkeypatch, kind):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    with pytest.raises(InputError, match="rows, and the limit is 100"):
        read(saved(kind, people))


def test_sheets(read):
    data = [["a", "b", "c"], *([row, 2, 3] for row in range(6))]
    content = workbook(Cover=[["About"]], Data=[[], ["Title"], *data], Other=[["z"], [1]], Blank=[])
    reading = read(content)
    assert reading.sheets == ("Cover", "Data", "Other", "Blank")
    assert (reading.options.sheet, reading.options.header_row) == ("Data", 3)
    assert reading.table["a"].tolist() == list(range(6))
    assert "Other" in reading.cautions[0]
    for sheet in ("Other", 3):
        assert read(content, sheet=sheet).table.to_dict("list") == {"z": [1]}
    for options, message in (
        ({"sheet": "Dat"}, 'Did you mean "Data"'),
        ({"sheet": "Blank"}, "is empty"),
        ({"separator": ";"}, "has no separator"),
    ):
        with pytest.raises(InputError, match=message):
            read(content, **options)


def test_a_number_cell_is_never_reread_by_the_decimal_mark(read):
    rows = [["a", "b", "day"], [1.234, 1.234, date(2024, 2, 1)], [5.678, "2,5", None]]
    table = read(workbook(Data=rows)).table
    assert (table["a"].tolist(), table["b"].tolist()) == ([1.234, 5.678], [1.234, 2.5])
    assert table["day"].tolist() == [pd.Timestamp("2024-02-01"), pd.NaT]


def test_error_cells_are_missing_and_counted(read):
    reading = read(workbook(Data=[["a", "b"], [1, "x"], ["#DIV/0!", "#N/A"], [2, "y"]]))
    assert reading.table.isna().sum().tolist() == [1, 1]
    assert 'In "a", "#DIV/0!" is missing (1 cell).' in reading.notes


def test_formulas_that_were_never_calculated_are_pointed_out(read):
    assert read(workbook(Data=[["a", "b"], [1, 2], [3, 4]])).cautions == ()
    [caution] = read(workbook(Data=[["a", "b"], [1, 2], [3, "=A3+1"]])).cautions
    assert "never have been calculated" in caution


def opendocument(rows):
    """A file of one sheet, from the XML of its rows."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return content.getvalue()


@pytest.mark.parametrize("span", [1, 2])
def test_opendocument(read, span):
    word = '<table:table-cell office:value-type="string"><text:p>dose</text:p></table:table-cell>'
    number = (
        '<table:table-cell office:value-type="float" office:value="1.234" '
        f'table:number-rows-spanned="{span}"/>'
    )
    rows = "".join(f"<table:table-row>{cell}</table:table-row>" for cell in (word, number))
    reading = read(opendocument(rows))
    assert reading.table.to_dict("list") == {"dose": [1.234]}
    assert ["merged" in caution for caution in reading.cautions] == [True] * (span - 1)


def test_a_merged_cell_holds_for_all_its_rows(read):
    rows = [["site", "y"], ["North", 1], [None, 2], [None, 3]]
    table = read(workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)).table
    assert table["site"].tolist() == ["North", "North", np.nan]


def test_a_stray_cell_in_the_last_corner_is_skipped(read):
    content = workbook(lambda book: book["Data"].cell(1_048_576, 16_384, "x"), Data=[["a"], [1]])
    reading = read(content)
    assert reading.table.to_dict("list") == {"a": [1]}
    assert reading.cautions == ('Skipped 1 cell far from the table, in XFD1048576 ("x").',)


CODED = pd.DataFrame({"treat": [0, 1, 1, 0], "arm": [1, 2, 3, 1], "age": [30, 40, -99, 50]})
LABELS = {
    "treat": {0: "Control", 1: "Trained"},
    "arm": {1: "Drug", 2: "Other", 3: "Other"},
    "age": {-99: "Refused"},
}


@pytest.mark.parametrize("kind", ["dta", "sav"])
def test_value_labels(read, saved, tmp_path, kind):
    if kind == "dta":
        CODED.to_stata(tmp_path / "a", write_index=False, value_labels=LABELS)
        content = (tmp_path / "a").read_bytes()
    else:
        content = saved(kind, CODED, variable_value_labels=LABELS)
    reading = read(content)
    labelled = CODED.assign(arm=["Drug", "Other (2)", "Other (3)", "Drug"])
    assert reading.table.to_dict("list") == labelled.to_dict("list")
    assert "-99 = Refused" in reading.cautions[0]
    table = read(content, types={"arm": "number", "treat": "category"}, missing=["refused"]).table
    assert table["arm"].tolist() == [1, 2, 3, 1]
    assert table["treat"].tolist() == ["Control", "Trained", "Trained", "Control"]
    assert table["age"].isna().tolist() == [False, False, True, False]


@pytest.mark.parametrize(
    ("zero", "one", "kept"),
    [("Yes", "No", False), ("Drug", "Control group", False), ("Treatment as usual", "Drug", True)],
)
def test_labels_that_contradict_zero_and_one_are_shown(read, saved, zero, one, kept):
    content = saved("sav", CODED, variable_value_labels={"treat": {0: zero, 1: one}})
    expected = [0, 1, 1, 0] if kept else [zero, one, one, zero]
    assert read(content).table["treat"].tolist() == expected


def test_declared_missing_codes_are_honoured(read, saved, tmp_path):
    ranges = {"age": [-99], "arm": [{"lo": 2, "hi": 3}]}
    reading = read(saved("sav", CODED, missing_ranges=ranges))
    assert reading.table.isna().sum().to_dict() == {"treat": 0, "arm": 2, "age": 1}
    assert 'In "arm", the file declares 2 to 3 missing.' in reading.notes
    extended = pd.DataFrame({"age": [30.0, "a"]})
    pyreadstat.write_dta(extended, tmp_path / "a", missing_user_values={"age": ["a"]})
    np.testing.assert_array_equal(read((tmp_path / "a").read_bytes()).table["age"], [30, np.nan])


def test_narrow_types_widen_and_codes_match_their_rounding(read, saved):
    narrow = pd.DataFrame({"a": np.int8([100, 2]), "b": np.float32([0.1, 99.9])})
    table = read(saved("dta", narrow), missing=[99.9]).table
    assert table.dtypes.tolist() == [np.int64, np.float64]
    np.testing.assert_array_equal(table["b"], [float(np.float32(0.1)), np.nan])


def test_parquet_types_become_storable_columns(read, saved):
    columns = {
        "id": [2**53 + 1, None],
        "price": [Decimal("1.10"), None],
        "day": [date(2024, 2, 1), None],
        "flag": [True, None],
        "tags": [["a", "b"], None],
        "raw": [b"\xff", None],
        "nothing": [None, None],
        "amount": ["1.234,5", None],
    }
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content)
    table = read(content.getvalue(), types={"amount": "number"}).table
    assert (table["id"][0], table["price"][0], table["amount"][0]) == (2**53 + 1, 1.1, 1234.5)
    assert table["day"][0] == pd.Timestamp("2024-02-01")
    assert table.iloc[1].isna().all()
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.to_parquet())), table)
    indexed = pd.DataFrame({"site": pd.Categorical([7, 8])}, pd.Index(["p", "q"], name="who"))
    table = read(saved("parquet", indexed)).table
    assert (table["who"].tolist(), table["site"].dtype) == (["p", "q"], "category")
