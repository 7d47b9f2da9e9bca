"""What Stata, SPSS, SAS and Parquet files store is what comes out."""

import io
from datetime import datetime, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from ahb.errors import InputError
from ahb.tables import limits
from ahb.tables.profile import profile_table
from tests.tables.test_formats import WRITERS, workbook

HOURS = np.array([6, 12, 30, 36, 54, -2])


@pytest.fixture
def written(tmp_path):
    def write(writer, table, **options):
        writer(table, tmp_path / "file", **options)
        return (tmp_path / "file").read_bytes()

    return write


def parquet(columns, **options):
    content = io.BytesIO()
    pq.write_table(pa.table(columns), content, **options)
    return content.getvalue()


@pytest.mark.parametrize("name", ["intervención", "治療", "лечение"])
@pytest.mark.parametrize("version", [118, 119])
def test_stata_labels_survive_any_column_name(read, written, name, version):
    table = pd.DataFrame({"año": [1, 2, 1], name: [0, 1, 1]})
    labels = {name: {0: "Yes", 1: "No"}, "año": {1: "Única", 2: "Otra"}}
    options = {"version": version, "write_index": False, "value_labels": labels}
    found = read(written(pd.DataFrame.to_stata, table, **options)).table
    assert found.to_dict("list") == {"año": ["Única", "Otra", "Única"], name: ["Yes", "No", "No"]}


def test_labels_survive_an_old_stata_name_and_a_name_with_a_loose_accent(read, written):
    table, labels = pd.DataFrame({"aXo": [0, 1]}), {0: "Yes", 1: "No"}
    options = {"version": 114, "write_index": False, "value_labels": {"aXo": labels}}
    old = written(pd.DataFrame.to_stata, table, **options).replace(b"aXo", b"a\xf1o")
    loose = "an\u0303o"
    spss = written(
        pyreadstat.write_sav, table.set_axis([loose], axis=1), variable_value_labels={loose: labels}
    )
    for content in (old, spss):
        assert read(content).table.to_dict("list") == {"año": ["Yes", "No"]}


@pytest.mark.parametrize("kind", WRITERS)
def test_text_is_read_as_from_csv_in_every_format(read, written, kind):
    table = pd.DataFrame(
        {
            "x": ["1.25", "NA", "-3.5", ".", "n/a", "4"],
            "day": ["2024-02-01", "NA", "2024-02-03", "2024-02-04", "", "2024-02-06"],
            "smokes": ["yes", "no", "NA", "no", "yes", "no"],
            "region": ["EU", "NA", "EU", "AS", "NA", "AS"],
            "id": ["001", "002", "003", "004", "005", "006"],
            "cost": ["$5", "$1,200.50", "-99", "NULL", "$7", "$8"],
        }
    )
    found = read(written(WRITERS[kind], table), missing=[-99]).table
    np.testing.assert_array_equal(found["x"], [1.25, np.nan, -3.5, np.nan, np.nan, 4])
    assert found["region"].tolist() == table["region"].tolist()
    pd.testing.assert_frame_equal(found, read(table.to_csv(index=False), missing=[-99]).table)


@pytest.mark.parametrize(
    ("writer", "form", "per_hour"),
    [
        *((pyreadstat.write_sav, form, 3600) for form in ("DTIME11", "TIME8", "MTIME8.2")),
        *((pyreadstat.write_xport, form, 3600) for form in ("TIME8.", "HHMM5.", "MMSS8.", "TOD")),
        (pyreadstat.write_dta, "%tcHH:MM:SS", 3_600_000),
    ],
)
def test_durations_are_seconds(read, written, writer, form, per_hour):
    table = pd.DataFrame({"stay": [*(HOURS * per_hour), np.nan], "n": range(7)})
    reading = read(written(writer, table, variable_format={"stay": form}))
    np.testing.assert_array_equal(reading.table["stay"], [*(HOURS * 3600), np.nan])
    assert any('"stay"' in note and "seconds" in note for note in reading.notes)


def test_durations_in_parquet_and_workbooks_are_seconds(read):
    stays = [timedelta(hours=int(hours)) for hours in HOURS[:-1]]
    for content in (parquet({"stay": stays}), workbook(Data=[["stay"], *zip(stays)])):
        reading = read(content)
        assert reading.table["stay"].tolist() == list(HOURS[:-1] * 3600)
        assert any("seconds" in note for note in reading.notes)


SPSS_SECONDS = (datetime(2021, 4, 1) - datetime(1582, 10, 14)).total_seconds()
DAYS = (datetime(2021, 4, 1) - datetime(1960, 1, 1)).days
APRIL = pd.Timestamp("2021-04-01")


@pytest.mark.parametrize(
    ("writer", "form", "stored", "expected"),
    [
        *(
            (pyreadstat.write_sav, form, SPSS_SECONDS, APRIL)
            for form in ("MOYR8", "QYR8", "WKYR10", "ADATE10", "DATETIME20")
        ),
        (pyreadstat.write_sav, "MONTH3", 4, 4),
        *((pyreadstat.write_xport, form, DAYS, APRIL) for form in ("DATE9.", "MONYY7.", "YYQ6.")),
        (pyreadstat.write_xport, "DTDATE9.", DAYS * 86_400, APRIL),
        (pyreadstat.write_xport, "DATETIME22.3", DAYS * 86_400 + 0.25, APRIL + timedelta(0, 0.25)),
        (pyreadstat.write_xport, "DOLLAR8.", 12, 12),
        (pyreadstat.write_dta, "%ty", 2021, 2021),
        *((pyreadstat.write_dta, form, DAYS, APRIL) for form in ("%td", "%-td", "%dD_m_Y")),
        (pyreadstat.write_dta, "%tc", DAYS * 86_400_000, APRIL),
        (pyreadstat.write_dta, "%tcCCYY-NN-DD_HH:MM", DAYS * 86_400_000, APRIL),
        (pyreadstat.write_dta, "%tC", DAYS * 86_400_000 + 27_000, APRIL),  # 27 leap seconds
        (pyreadstat.write_dta, "%tC", 86_400_000, pd.Timestamp("1960-01-02")),
        (pyreadstat.write_dta, "%tm", 61 * 12 + 3, APRIL),
        (pyreadstat.write_dta, "%tq", 61 * 4 + 1, APRIL),
        (pyreadstat.write_dta, "%th", -1, pd.Timestamp("1959-07-01")),
        (pyreadstat.write_dta, "%tw", 61 * 52 + 2, pd.Timestamp("2021-01-15")),
        (pyreadstat.write_dta, "%td", 2_936_549, pd.Timestamp("9999-12-31")),
        (pyreadstat.write_dta, "%td", 1e15, 1e15),
    ],
)
def test_dates_and_years(read, written, writer, form, stored, expected):
    table = pd.DataFrame({"when": [stored, np.nan, -99], "n": range(3)})
    found = read(written(writer, table, variable_format={"when": form}), missing=[-99]).table
    assert found["when"][0] == expected
    assert found["when"].isna().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("first", "kind"),
    [
        (10**17, pa.decimal128(38, 0)),
        (10**17, pa.decimal128(38, 9)),
        (10**30, pa.decimal128(38, 0)),
        (-(10**50), pa.decimal256(60, 0)),
        (2**63 + 1, pa.uint64()),
        (2**53 + 1, pa.uint64()),
    ],
)
def test_long_ids_in_parquet_are_exact(read, first, kind):
    ids = [first + step for step in range(3)]
    cells = list(map(Decimal, ids)) if pa.types.is_decimal(kind) else ids
    content = parquet({"id": pa.array([*cells, None], kind)})
    found = read(content).table["id"]
    assert list(map(str, found[:3])) == list(map(str, ids)) and pd.isna(found[3])
    coded = read(content, missing=[first + 1]).table["id"]
    assert coded.isna().tolist() == [False, True, False, True]


@pytest.mark.parametrize("store_schema", [True, False])
def test_far_dates_in_parquet_are_exact(read, store_schema):
    days = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(2024, 2, 1, 8, 30)]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": store_schema}
    table = read(parquet({"until": days}, **options)).table
    assert table["until"].tolist() == days
    assert profile_table(table)[0].high.startswith("9999-12-31")


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (pa.array(["x" * 3000] * 1000), {}),
        (pa.array(["x" * 3000] * 1000).dictionary_encode(), {}),
        (pa.array([{"a": ["x" * 3000]}] * 1000), {}),
        (pa.array([b"x" * 3000] * 1000, pa.binary(3000)), {}),
        (pa.array([[0] * 400] * 1000), {}),
        (
            pa.array(["x" * 3000] * 1000),
            {"use_dictionary": False, "column_encoding": {"a": "DELTA_BYTE_ARRAY"}},
        ),
    ],
    ids=["text", "category", "nested", "fixed", "lists", "prefixes"],
)
def test_a_small_parquet_file_that_unpacks_past_the_limit_is_refused_unread(
    read, monkeypatch, column, options
):
    content = parquet({"a": column, "n": range(1000)}, **options)
    assert len(content) < 100_000
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 3_500_000)
    assert len(read(content).table) == 1000
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2_500_000)
    monkeypatch.delattr(pq.ParquetFile, "read")
    with pytest.raises(InputError, match=r"unpacks to more than the limit of 2\.5 MB"):
        read(content)


@pytest.mark.parametrize("version", [5, 8])
def test_a_transport_files_data_sets_are_chosen_like_sheets(read, written, version):
    people = pd.DataFrame({"age": [30, 40, 50]})
    visits = pd.DataFrame({"site": ["a", "b"], "dose": [1.5, 2.5]})
    first, second = (
        written(pyreadstat.write_xport, table, table_name=name, file_format_version=version)
        for name, table in (("PEOPLE", people), ("VISITS", visits))
    )
    content = first + second[240:]  # one library header serves both
    reading = read(content)
    pd.testing.assert_frame_equal(reading.table, people)
    assert reading.sheets == ("PEOPLE", "VISITS")
    assert reading.cautions == ('Read the data set "PEOPLE". Set the sheet to read "VISITS".',)
    for sheet in ("VISITS", 2):
        pd.testing.assert_frame_equal(read(content, sheet=sheet).table, visits)
    with pytest.raises(InputError, match=r'no data set "VISIT"\. Did you mean "VISITS"'):
        read(content, sheet="VISIT")
    assert read(first).cautions == ()
