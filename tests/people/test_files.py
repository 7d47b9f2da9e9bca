"""A file of new people is read as the run's was, however short it is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ahb
from ahb.prediction.encoding import encode_new
from ahb.storage.reading import with_precedent
from ahb.tables.reading.precedent import Precedent
from ahb.tables.reading.record import record_of
from tests.studies import quick_match

HEADER = "id;pay;weight;born;zip;region;visits"
ROWS = [
    "999;1.250;70 kg;01/02/1980;007;NA;99",
    "010;1.980,5;81 kg;25/12/1975;042;EU;NA",
    "011;1.500;65 kg;03/04/1990;7;eu;2",
]
READ = [
    [1250, 70, pd.Timestamp("1980-02-01"), "007", "NA", None],
    [1980.5, 81, pd.Timestamp("1975-12-25"), "042", "EU", None],
    [1500, 65, pd.Timestamp("1990-04-03"), "007", "EU", 2],
]
LABELS = {"race": {1: "White", 2: "Black"}, "sex": {0: "Male", 1: "Female"}}
RNG, N = np.random.default_rng(0), 60
ARMS = {"t": np.arange(N) % 2, "y": RNG.normal(size=N), "f0": RNG.normal(size=N)}


def reopened(table, covariates, folder, **options):
    quick_match(table, covariates, solver="fast", n_jobs=1, **options).save(folder / "run.ahb")
    return ahb.load(folder / "run.ahb")


@pytest.fixture(scope="module")
def european(tmp_path_factory):
    folder = tmp_path_factory.mktemp("european")
    days = pd.Timestamp("1970-01-01") + pd.to_timedelta(RNG.integers(0, 9000, N), "D")
    columns = {
        "id": range(N),
        "pay": RNG.uniform(1000, 2000, N).round(1),
        "weight": [f"{each} kg" for each in RNG.permutation(N) + 50],
        "born": days.strftime("%d/%m/%Y"),
        "zip": RNG.choice(["007", "042"], N),
        "region": RNG.choice(["NA", "EU"], N),
        "visits": RNG.choice([1, 2, 3, 99], N),
    }
    pd.DataFrame(columns | ARMS).to_csv(folder / "study.csv", sep=";", decimal=",", index=False)
    table = ahb.read_table(folder / "study.csv", types={"zip": "category"}, missing=[99, 999])
    return reopened(table, list(columns)[1:], folder, id_column="id", incomplete="keep")


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    columns = {
        "race": RNG.choice([1, 2], N),
        "sex": RNG.choice([0, 1], N),
        "years": RNG.choice([1, 5, 9, 20], N),
    }
    declared = {"variable_value_labels": LABELS, "missing_ranges": {"years": [9]}}
    pyreadstat.write_sav(pd.DataFrame(columns | ARMS), folder / "study.sav", **declared)
    return reopened(ahb.read_table(folder / "study.sav"), list(columns), folder, incomplete="keep")


def understood(result, path, *lines, **options):
    """Each person's covariates, as the scoring gets them."""
    if lines:
        path.write_text("\n".join(lines) + "\n")
    study = result.fit.study
    x = encode_new(result.fit, result.read_people(path, **options), flag_unknown=False).x
    order = list(map(study.names.index, study.roles.covariates))
    return [[study.covariates[k].decoded(row[k]) for k in order] for row in x]


def test_each_row_reads_alone_as_it_does_in_a_list(european, tmp_path):
    path = tmp_path / "new.csv"
    assert understood(european, path, HEADER, *ROWS * 30) == READ * 30
    assert european.read_people(path).index[:2].tolist() == ["999", "010"]
    for row, expected in zip(ROWS, READ, strict=True):
        assert understood(european, path, HEADER, row) == [expected]
        assert understood(european, path, "Applicants;May", HEADER.upper(), row) == [expected]


def test_a_file_in_another_dialect_keeps_its_own_decimal_mark(european, tmp_path):
    path, rest = tmp_path / "new.csv", "70;1980-02-01;007;NA;"
    assert understood(european, path, HEADER, f"1;1250.5;{rest}")[0][0] == 1250.5
    commas = (each.replace(";", ",") for each in (HEADER, f"1;1.250;{rest}"))
    assert understood(european, path, *commas)[0][0] == 1.25
    tabs = [each.replace(";", "\t") for each in (HEADER, f"1;1.250;{rest}")]
    with pytest.raises(ahb.InputError, match="Set the decimal mark"):
        understood(european, path, *tabs)
    assert understood(european, path, *tabs, decimal="comma")[0][0] == 1250


def test_a_workbook_has_lost_its_zeros_and_may_have_a_larger_sheet(european, tmp_path):
    person = pd.DataFrame([[1250, 70, READ[0][2], 7, "NA", 99]], columns=HEADER.split(";")[1:])
    with pd.ExcelWriter(path := tmp_path / "new.xlsx") as book:
        pd.DataFrame(ARMS).to_excel(book, sheet_name="Notes")
        person.to_excel(book, sheet_name="People", index=False)
    assert understood(european, path) == READ[:1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("01/02/1980", "12/25/1980", "not a clear date"),
        ("70 kg", "154 lb", '"154 lb" in data row 1'),
        ("1.250", "about 1250", '"about 1250" in data row 1'),
        ("007", "008", "not one of the study's levels"),
    ],
)
def test_what_the_run_would_not_have_read_is_refused(european, tmp_path, old, new, message):
    with pytest.raises(ahb.InputError, match=message):
        understood(european, tmp_path / "new.csv", HEADER, ROWS[0].replace(old, new))


def test_a_long_list_in_another_unit_is_refused_too(european, tmp_path):
    rows = [ROWS[0].replace("70 kg", f"{weight} lb") for weight in range(90, 120)]
    with pytest.raises(ahb.InputError, match='in "lb", but the run\'s were in "kg"'):
        understood(european, tmp_path / "new.csv", HEADER, *rows)


def test_a_total_and_an_empty_column_are_pointed_out(european, tmp_path):
    with pytest.warns(ahb.MatchWarning, match="named like a total"):
        understood(european, tmp_path / "new.csv", HEADER, ROWS[2], f"Total{ROWS[2][3:]}")
    with pytest.warns(ahb.MatchWarning, match='"visits" has no value for anyone'):
        understood(european, tmp_path / "new.csv", HEADER, *ROWS[:2] * 4)


def test_the_run_knows_its_file_after_rows_were_dropped(labelled, tmp_path):
    fewer = reopened(labelled.fit.table.iloc[1:], ["race", "years"], tmp_path, incomplete="keep")
    assert understood(fewer, tmp_path / "new.csv", "race,years", "2,9") == [["Black", None]]


def test_a_time_is_put_on_the_clock_of_the_run(tmp_path):
    seen = pd.date_range("2020-01-01", periods=N, tz="Asia/Tokyo")
    result = reopened(pd.DataFrame({"seen": seen} | ARMS), ["seen"], tmp_path)
    rows = ["2020-01-02T00:00:00+09:00", "2020-01-01T15:00:00Z", "2020-01-02"]
    midnight = pd.Timestamp("2020-01-02")
    assert understood(result, tmp_path / "new.csv", "seen", *rows) == [[midnight]] * 3
    x = encode_new(result.fit, pd.DataFrame({"seen": seen.tz_convert("UTC")}), False).x
    assert sorted(x[:, 0]) == sorted(result.fit.study.values("seen"))


def test_shares_for_percentages_and_points_for_slashes_do_not_pass_unseen(tmp_path):
    days = pd.date_range("2020-01-01", periods=N).strftime("%m/%d/%Y")
    columns = {"rate": [f"{each}%" for each in range(N)], "seen": days}
    pd.DataFrame(columns | ARMS).to_csv(path := tmp_path / "study.csv", index=False)
    result = reopened(ahb.read_table(path), list(columns), tmp_path)
    expected = [[0.5, pd.Timestamp("2020-01-02")]]
    assert understood(result, path, "rate,seen", "0.5%,01/02/2020") == expected
    with pytest.warns(ahb.MatchWarning, match="was in percent"):
        understood(result, path, "rate,seen", "0.5,01/02/2020")
    with pytest.raises(ahb.InputError, match="the run's had the month first"):
        understood(result, path, "rate,seen", "0.5%,01.02.2020")
    assert understood(result, path, date_order="mdy") == expected


def test_an_earlier_run_kept_only_the_notes(european, labelled):
    for record in (record_of(each.fit.table) for each in (european, labelled)):
        found = with_precedent(replace(record, precedent=Precedent(), value_labels={}))
        assert found.precedent == record.precedent != Precedent()
        assert found.value_labels.keys() == record.value_labels.keys()


def test_codes_and_value_labels_stand_for_each_other(labelled, tmp_path):
    expected = [["Black", 1, None], ["White", 0, 5]]
    for rows in (["2,1,9", "1,0,5"], ["Black,Female,9", "white,Male,5"]):
        assert understood(labelled, tmp_path / "new.csv", "race,sex,years", *rows) == expected
    renumbered = {"race": {1: "Black", 2: "White"}, "sex": {1: "Male", 2: "Female"}}
    people, path = (
        pd.DataFrame({"race": [1, 2], "sex": [2, 1], "years": [9, 5]}),
        tmp_path / "n.dta",
    )
    people.to_stata(path, write_index=False, value_labels=renumbered)
    assert understood(labelled, path) == expected
    people.assign(race=[2, 1], sex=[1, 0]).to_stata(path, write_index=False)
    assert understood(labelled, path) == expected
