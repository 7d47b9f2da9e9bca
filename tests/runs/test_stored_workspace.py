"""A workspace that release 0.1.0 wrote. It is never made again: it stands for users' own."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import ahb
from ahb.boxes.box_set import BoxStatus
from ahb.runs.damage import damaged_parts
from ahb.runs.records import read_record
from ahb.runs.run import Run
from ahb.runs.shares import find_shared, share_token
from ahb.runs.summary import summarise
from ahb.runs.upload import Upload
from ahb.runs.workspace import Workspace
from ahb.settings import Settings, make_settings
from callbacks.setup.form import to_settings
from layouts.setup.choices import draft_from_run, drafted_choices, timing
from layouts.setup.settings import settings_set
from tests.invariants import check_invariants


@pytest.fixture
def workspace(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("workspace-format-1.zip"), tmp_path)
    return Workspace(tmp_path)


def test_its_runs_and_uploads_are_listed_and_can_be_set_up_again(workspace):
    runs = workspace.every(Run)
    assert [run.name for run in runs] == ["First wave", "pilot", "Quitting smoking and weight"]
    assert [run.job().status().state for run in runs] == ["done", "new", "new"]
    assert runs[0].record.author == "a" * 32
    assert summarise(runs[0]).choices["Match exactly on"] == "site"
    uploads = [workspace.find(Upload, run.request.upload) for run in runs]
    tables = [
        workspace.reading(u, run.request.reading).table
        for u, run in zip(uploads, runs, strict=True)
    ]
    assert [len(table) for table in tables] == [90, 60, len(ahb.load_example("nhefs"))]
    assert tables[0]["y"].isna().sum() == 1 and tables[0]["site"].dtype == "category"
    assert uploads[0].draft("roles")["covariates"] == ["x1", "x2"]


def test_an_old_runs_form_has_its_settings_and_todays_safeguards_and_asks_about_timing(workspace):
    for run in workspace.every(Run):
        upload = workspace.find(Upload, run.request.upload)
        draft_from_run(upload, run)
        choices = drafted_choices(upload)
        roles, settings = choices["roles"], choices["settings"]
        said = timing(choices, roles["treatment"], "before")
        if run.finished:
            fit = workspace.fit(run)
            assert (fit.settings.incomplete, fit.study.roles.cluster) == ("keep", None)
            assert to_settings(settings) == replace(fit.settings, incomplete="auto")
            assert roles["cluster"] == "auto" and choices["answers"]["safeguards_added"]
            assert "Conditions per rule: no limit" in settings_set(settings)
            assert said == set()
        else:  # an example, which would be matched with today's defaults
            assert (to_settings(settings), roles["cluster"]) == (Settings(), "auto")
            assert said == set(upload.example.roles.covariates)


def test_a_draft_takes_the_settings_that_it_lacks_from_its_preset(workspace):
    upload = workspace.every(Upload)[0]
    upload.save_draft("settings", {"preset": "published", "holdout": 0.3})
    settings = to_settings(drafted_choices(upload)["settings"])
    assert settings == make_settings("published", holdout=0.3)


def test_a_run_keeps_its_numbers_pins_checks_verdict_and_link(workspace, tmp_path):
    run = workspace.every(Run)[0]
    (tmp_path / "download.ahb").write_bytes(run.packed().read())
    opened = ahb.Result(workspace.fit(run), run.annotations)
    for result in (opened, ahb.load(tmp_path / "download.ahb")):
        check_invariants(result, most_units=100)
        assert (result.effect.estimate, result.effect.se) == (1.8887934826401347, 0.43493278168184)
        assert result.pins == {"p15": "Größe?"}
        assert len(result.annotations.comparison) == 7
        assert [finding.code for finding in result.findings] == ["data.missing_code"]
        verdict = result.verdict()
        assert verdict["headline"] == "No check failed. 5 checks call for care."
        topics = [finding["topic"] for finding in verdict["findings"]]
        assert [topics.count(check) for check in ("placebo", "sensitivity", "stability")] == [1] * 3
        # The file does not say whether a box was ruled out for the 11 units without one.
        assert (result.fit.boxes.status == BoxStatus.UNDECIDED).sum() == 11
    assert find_shared(workspace.root, share_token(run)).folder == run.folder


def test_its_one_placebo_stays_beside_later_ones_until_its_column_is_run_again(workspace):
    run = workspace.every(Run)[0]
    stored = read_record(run.folder / "attachments" / "placebo.json")["value"]
    assert run.annotations.placebos == [stored]
    run.add_placebo(other := stored | {"outcome": "another"})
    assert run.annotations.placebos == [stored, other]
    run.add_placebo(again := stored | {"estimate": 5.0})
    assert run.annotations.placebos == [again, other]
    assert damaged_parts(run) == []
