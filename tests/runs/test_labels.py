"""A run's later labels and its name reach its link, its downloads, its imports and its reruns."""

import io
import runpy
import sys
from pathlib import Path

import pytest

import ahb
from ahb.exports.registry import download, run_file_name
from ahb.fit.relabelling import relabelling
from ahb.runs.damage import damaged_parts
from ahb.runs.names import unused_name
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.shares import find_shared, share
from ahb.runs.summary import differences, summarise
from ahb.runs.workspace import Workspace
from ahb.tables.labels import column_labels, with_labels
from tests.studies import mixed_table, quick_match

TABLE = with_labels(mixed_table(60), {"y": "Weight", "age": "Age", "city": "SECRET"})
FORMAT_1 = Path(__file__).parents[1] / "fit" / "format-1.ahb"


@pytest.fixture(scope="module")
def fit():
    return quick_match(TABLE, ["age", "score"], solver="fast").fit


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def relabel(workspace, run, labels, unit=None):
    run.annotate("labels", relabelling(workspace.fit(run), labels, unit))
    return workspace.fit(run)


def test_later_labels_reach_every_way_of_opening_the_run(workspace, fit):
    run, other_server = workspace.add_fit("Diet", fit), Workspace(workspace.root)
    shared = find_shared(workspace.root, share(run))
    assert other_server.fit(shared).outcome.label == "Weight"
    relabel(workspace, run, {"y": "Mass"})
    now = relabel(workspace, run, {"t=1": "Dieting", "age": ""}, "kg")
    used = {"y": "Mass", "age": "", "t=1": "Dieting"}
    assert now.study.roles.labels == used | {"city": "SECRET"} and now.amounts.symbol == "kg"
    assert now.effect == fit.effect and workspace.fit(run) is now
    read = other_server.fit(shared)
    assert (read.study.roles.labels, column_labels(read.table)) == (used, {})
    with pytest.raises(ReadOnlyError):
        relabel(workspace, shared, {"y": "Mine"})
    imported = workspace.import_run("copy.ahb", run.packed())
    assert workspace.fit(imported).study.roles == now.study.roles
    for each in (run, imported):
        assert workspace.give_upload(each).request.roles == now.study.roles
    later = relabel(workspace, run, {"y": "Bulk"})
    assert run.request.roles == later.study.roles and later.amounts.symbol == ""


def test_a_run_of_format_1_is_downloaded_with_its_labels_and_its_numbers(workspace, tmp_path):
    run = workspace.import_run("old.ahb", io.BytesIO(FORMAT_1.read_bytes()))
    before = workspace.fit(run)
    relabel(workspace, run, {before.outcome.name: "Grade"})
    (tmp_path / "run.ahb").write_bytes(run.packed().read())
    loaded = ahb.load(tmp_path / "run.ahb")
    assert (loaded.labels, loaded.effect) == ({before.outcome.name: "Grade"}, before.effect)


def test_damaged_labels_give_way_to_the_files_until_they_are_saved_again(workspace, fit):
    run = workspace.add_fit("Diet", fit)
    relabel(workspace, run, {"y": "Mass"})
    (path := run.folder / "attachments" / "labels.json").write_bytes(cut := path.read_bytes()[:-3])
    assert (workspace.fit(run).outcome.label, damaged_parts(run)) == ("Weight", ["labels"])
    assert (relabel(workspace, run, {"y": "Bulk"}).outcome.label, damaged_parts(run)) == (
        "Bulk",
        [],
    )
    assert [kept.read_bytes() for kept in path.parent.glob("*.damaged")] == [cut]


def test_runs_are_compared_in_labels_but_not_by_them(workspace):
    table = TABLE.assign(y=(TABLE["y"] > TABLE["y"].median()).astype(int))
    one = quick_match(table, ["age", "member"], solver="fast", exact_on=["member"]).fit
    first, same = workspace.add_fit("A", one), workspace.add_fit("B", one)
    fewer = workspace.add_fit("C", quick_match(table, ["member"], solver="fast").fit)
    relabel(workspace, same, {"member": "In the club", "t": "Dieting", "t=1": "On"})
    relabel(workspace, same, {"y": "Death", "y=1": "Yes"})
    first, same, fewer = map(summarise, (first, same, fewer))
    assert differences(same, first) == [] and same.question == first.question
    assert (same.treatment, same.outcome) == ("Dieting", "the risk of Death = Yes")
    assert differences(same, fewer) == ["With Age", "Match exactly on: In the club"]
    assert same.show(-0.125).endswith(" points") and "−12" in same.show(-0.125)


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_the_downloaded_script_finds_the_downloaded_run(workspace, fit, tmp_path, monkeypatch):
    run = workspace.add_fit("Étude 1.csv (2)", fit)
    (tmp_path / run_file_name(run.name)).write_bytes(run.packed().read())
    script = download(workspace.fit(run), run.annotations, "script")
    (tmp_path / script.name).write_bytes(script.data)
    monkeypatch.setattr(sys, "argv", [script.name])
    with pytest.raises(SystemExit, match=r"^0$"):
        runpy.run_path(str(tmp_path / script.name), run_name="__main__")


@pytest.mark.parametrize(
    ("name", "taken", "expected"),
    [
        ("Pilot", [], "Pilot"),
        ("Pilot", ["Pilot", "Pilot (2)"], "Pilot (3)"),
        ("Pilot (2)", ["Pilot (2)"], "Pilot (3)"),
        ("Survey (2020)", ["Survey (2020)"], "Survey (2020) (2)"),
        ("x" * 300, ["x" * 200], "x" * 196 + " (2)"),
    ],
    ids=range(5),
)
def test_a_new_run_gets_the_next_free_name(name, taken, expected):
    assert unused_name(name, taken) == expected
