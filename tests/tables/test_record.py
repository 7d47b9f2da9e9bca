"""Reading corrections and notes stay with a run, and claim nothing of a table that was edited."""

import io
import json
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.progress import silent
from ahb.roles import Roles
from ahb.runs import tasks
from ahb.runs.shares import for_readers
from ahb.runs.workspace import Workspace
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions
from ahb.tables.reading.record import record_of, with_training
from tests.tables.test_formats import WRITERS

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")

CORRECTIONS = {"missing": [-99, "SECRET code"], "types": {"site": "category", "private": "text"}}
ROLES = Roles("t", "y", ("x", "site"))
QUICK = {"solver": "fast", "n_jobs": 1}


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    random = np.random.default_rng(0)
    x, site, t = random.normal(size=80).round(2), random.choice([1, 2, 3], 80), np.arange(80) % 2
    y = (x + t + 2 * (site == 2) + random.normal(size=80)).round(2)
    table = pd.DataFrame({"t": t, "y": y, "x": x, "site": site, "private": x, "weight": x})
    table = table.astype(object)
    table.loc[:3, "y"], table.loc[5, "x"], table.loc[6, "weight"] = -99, "SECRET code", "SECRET"
    header, rows = table.to_csv(index=False).split("\n", 1)
    path = tmp_path_factory.mktemp("record") / "study.csv"
    path.write_text(f"{header}\nSECRET arm,kg,cm,no.,id,lb\n{rows}Asked by SECRET Ann,,,,,\n")
    return path


def matched(table, **options):
    return ahb.match(table, "t", "y", ["x", "site"], **QUICK, **options)


@pytest.fixture(scope="module")
def result(file):
    return matched(ahb.read_table(file, **CORRECTIONS))


def report(result, tmp_path):
    result.report(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text().partition('<script id="plotly">')[0]


def test_the_script_gets_the_estimate_from_the_file_after_saving_twice(
    result, file, script, tmp_path
):
    record = record_of(result.fit.table)
    assert record.corrections == ReadOptions(**CORRECTIONS)
    assert any("Asked by SECRET Ann" in note.text for note in record.notes)
    loaded = pickle.loads(pickle.dumps(result))
    for _ in range(2):
        loaded.save(tmp_path / "run.ahb")
        loaded = ahb.load(tmp_path / "run.ahb")
        assert record_of(loaded.fit.table) == record
    assert script(loaded, file) == 0


def test_the_command_line_keeps_the_corrections(result, file, script, tmp_path, capsys):
    flags = ["--treatment=t", "--outcome=y", "--covariates=x,site", "--solver=fast", "--json"]
    flags += [
        "--missing=-99",
        "--missing",
        "SECRET code",
        "--types",
        "site=category",
        "--training",
        file,
    ]
    assert main(["match", str(file), *map(str, flags), "-o", str(tmp_path / "run.ahb")]) == 0
    printed = json.loads(capsys.readouterr().out)["reading"]
    assert printed["corrections"]["missing"] == ["-99", "SECRET code"]
    assert 'In "y", "-99" is missing (4 cells).' in printed["notes"]
    assert script(ahb.load(tmp_path / "run.ahb"), file, "--training", file) == 0


def test_a_training_table_has_corrections_of_its_own(file, script, tmp_path):
    other = tmp_path / "training.csv"
    other.write_text(file.read_text().replace("-99", "-77"))
    training = ahb.read_table(other, **CORRECTIONS | {"missing": [-77, "SECRET code"]})
    table = with_training(ahb.read_table(file, **CORRECTIONS), training)
    assert script(matched(table, training=training), file, "--training", other) == 0


def test_the_dashboard_keeps_them_through_an_import_and_a_rerun(result, file, script, tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    upload = workspace.add_file("study.csv", io.BytesIO(file.read_bytes()))
    first = workspace.add_run(upload, ReadOptions(**CORRECTIONS), ROLES, Settings(**QUICK))
    tasks.match(first, silent)
    imported = workspace.give_upload(workspace.import_run("run.ahb", first.packed()))
    upload = workspace.find(type(upload), imported.request.upload)
    assert 'In "y", "-99" is missing (4 cells).' in upload.read(ReadOptions()).notes
    again = workspace.add_run(upload, ReadOptions(), ROLES, Settings(**QUICK))
    tasks.match(again, silent)
    rerun = ahb.load(again.fit_path)
    assert record_of(rerun.fit.table) == record_of(result.fit.table)
    assert script(rerun, file) == 0
    shared = ahb.Result(for_readers(rerun.fit))
    assert script(shared, file) == 0
    assert "private" not in (tmp_path / "run.py").read_text()


def test_the_report_and_the_script_tell_the_notes_without_their_cells(result, tmp_path):
    page = report(result, tmp_path)
    for told in (
        "Missing codes: -99, 1 code in words.",
        "site is category",
        "Skipped row 2 ([withheld])",
    ):
        assert told in page
    assert "SECRET" not in page and "private" not in page and "was edited" not in page
    result.export("script", tmp_path / "run.py")
    text = (tmp_path / "run.py").read_text()
    assert "Skipped a total or a note below the data ([withheld])." in text
    assert text.count("SECRET") == 1  # the analyst's own code, which the script needs


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c\n1,2,3\n4,SECRET,6\n7,8,9\n1,5,3\nSECRET line\n",
        "a;b;c\n1.5;2.5;7777,5\n1.5;2.5;3.5\n2.5;1.5;3.5\n",
        "a,b\n1,2024-01-05\n2,2024-01-06\n3,SECRET\n4,2024-01-07\n",
        "a,b\n1,01/02/1777\n2,03/04/1777\n",
        "a,b,c\nx,1,2\ny,3,4\nTotal,7777,1\n",
        "a,b,,\n1,2,,\n3,4,,SECRET\n5,6,,\n7,8,,\n",
    ],
)
def test_no_public_note_quotes_a_cell(read, content):
    notes = record_of(read(content).table).notes
    assert any("SECRET" in note.text or "777" in note.text for note in notes)
    assert not any("SECRET" in note.public or "777" in note.public for note in notes)


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (lambda table: table.assign(extra=1).drop(columns="weight").set_index("private"), []),
        (lambda table: table.assign(y=table["y"].fillna(0)), ["y"]),
        (lambda table: table.assign(site=table["site"].astype(str)), ["site"]),
        (lambda table: table.assign(x=[[1]] * len(table)), ["x"]),
        (lambda table: table.rename(columns={"x": "y", "y": "x"}), ["y", "x"]),
        (lambda table: table[table["x"] > -1], ["t", "y", "x", "site"]),
        (lambda table: pd.concat([table, table]), ["t", "y", "x", "site"]),
    ],
)
def test_an_edited_column_loses_its_notes(file, edit, changed):
    record = record_of(edit(ahb.read_table(file, **CORRECTIONS)))
    assert record.changed(ROLES.columns) == changed
    assert any("-99" in note.text for note in record.notes) == ("y" not in changed)


def test_a_run_on_an_edited_table_says_so(file, script, tmp_path, capsys):
    table = ahb.read_table(file, **CORRECTIONS)
    table.loc[10, "y"] += 5
    matched(table).save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    page = report(loaded, tmp_path)
    assert "These columns were made or changed: y." in page and "(4 cells)" not in page
    assert script(loaded, file) == 1
    assert "was edited after it was read" in capsys.readouterr().out
    assert script(loaded) == 0


@pytest.mark.parametrize("kind", WRITERS)
def test_the_record_stays_out_of_the_users_own_files(people, tmp_path, kind):
    WRITERS[kind](people, tmp_path / f"people.{kind}")
    table = ahb.read_table(tmp_path / f"people.{kind}", missing=["SECRET"])
    assert record_of(table).unchanged == tuple(people)
    copy = pd.read_parquet(io.BytesIO(table.to_parquet()))
    assert record_of(copy) is None and "SECRET" not in str(copy.attrs)


def test_corrections_that_change_nothing_leave_the_stored_table_the_same(result, tmp_path):
    bare = result.fit.table
    bare.attrs = {}
    stored = []
    for each in (result, matched(bare)):
        each.save(tmp_path / "run.ahb")
        with zipfile.ZipFile(tmp_path / "run.ahb") as archive:
            stored.append(archive.read("table.parquet"))
    assert stored[0] == stored[1]
    assert "How the data file was read" not in report(each, tmp_path)


@pytest.mark.parametrize("edited", [["a", "bc", None], ["ab", "c", ""], [None, "ab", "c"]])
def test_text_counts_as_edited_when_only_its_breaks_or_gaps_move(tmp_path, edited):
    (tmp_path / "words.csv").write_text("n,word\n1,ab\n2,c\n3,\n")
    table = ahb.read_table(tmp_path / "words.csv")
    assert record_of(pd.concat([table[:1], table[1:]])).unchanged == ("n", "word")
    assert record_of(table.assign(word=pd.array(edited, "str"))).unchanged == ("n",)
