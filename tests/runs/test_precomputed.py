"""Work that a job does for a page. Here any work counts as too long for a request."""

from functools import cache

import pandas as pd
import pytest

import ahb
from ahb.api.result import Result
from ahb.diagnostics.forest import forest_columns
from ahb.errors import InputError
from ahb.fit.relabelling import relabelling
from ahb.progress import silent
from ahb.runs import precomputed
from ahb.runs.damage import damaged_parts
from ahb.runs.downloads import write_list, written_path
from ahb.runs.edition import edition_of
from ahb.runs.needs import CHECKS, curve_needs, forest_needs
from ahb.runs.people import PrivateList
from ahb.runs.precomputed import is_ready, precompute, recall
from ahb.runs.scoring import score_people
from ahb.runs.shares import find_shared, share
from ahb.runs.workspace import Workspace
from tests.patients import patients
from tests.people.applicants import applicants, programme
from tests.runs.small import wait_for

SPLITS = {"age": [60], "stands_for": 2}


@cache
def followed():
    table = patients().query("arm in ('high', 'none')")
    roles = {"treated": "high", "event": 2, "duration": "days", "horizon": 200}
    return ahb.match(table, "arm", "status", ["age", "score"], solver="fast", n_jobs=1, **roles)


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setattr(precomputed, "LONGEST_REQUEST", 0)
    return Workspace(tmp_path)


@pytest.fixture
def run(workspace):
    return workspace.add_fit("A study", followed().fit)


def test_a_job_that_is_cancelled_and_started_again_gives_pythons_numbers(
    workspace, run, monkeypatch
):
    fit, job, own = workspace.fit(run), run.job("checks"), followed()
    needs = [*CHECKS, *curve_needs(fit), *forest_needs(forest_columns(fit, SPLITS))]
    needs.append(["propensity", True])
    with monkeypatch.context() as busy:
        busy.setattr("ahb.runs.jobs.cpu_count", lambda: 0)
        assert not is_ready(run, fit, "checks", needs)
        job.cancel()
    assert not is_ready(run, fit, "checks", CHECKS) and job.status().state == "cancelled"
    job.start(**job.arguments)
    wait_for(lambda: job.status().state != "running")
    assert is_ready(run, fit, "checks", needs)
    shown, unit = Result(fit), own.units.index[0]
    assert shown.sensitivity() == own.sensitivity() and shown.verdict() == own.verdict()
    assert shown.survival().rmst == own.survival().rmst
    assert shown.plot_survival(True) == own.plot_survival(True)
    for table in (
        Result.balance,
        lambda r: r.forest(SPLITS),
        lambda r: r.survival().curves,
        lambda r: r.compare_unit(unit).values,
    ):
        pd.testing.assert_frame_equal(table(shown), table(own))


def test_subgroups_serve_neither_a_reader_nor_other_labels_and_the_checks_serve_both(
    workspace, run
):
    groups = [["subgroups", "admitted", 2]]
    precompute(run, silent, [*CHECKS, *groups])
    reader = find_shared(workspace.root, share(run))
    assert recall(reader, workspace.fit(reader), [*CHECKS, *groups]) == groups
    assert is_ready(reader, workspace.fit(reader), "forest", groups) and run.jobs() == []
    assert recall(run, workspace.fit(run), groups) == []
    run.annotate("labels", relabelling(workspace.fit(run), {"age": "Age"}, None))
    assert recall(run, workspace.fit(run), [*CHECKS, *groups]) == groups


def test_a_refusal_is_left_to_the_page_and_a_damaged_result_is_asked_for_again(workspace):
    run = workspace.add_fit("A study", programme().fit)
    precompute(run, silent, [["curves"]])
    fit = workspace.fit(run)
    assert is_ready(run, fit, "curves", [["curves"]])
    with pytest.raises(InputError, match="not a time to an event"):
        Result(fit).survival()
    [kept] = run.folder.glob("cache/*")
    kept.write_text("{")
    assert recall(run, fit, [["curves"]]) == [["curves"]]


def test_what_other_code_left_is_worked_out_again(workspace, run, monkeypatch):
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)
    fit, job = workspace.fit(run), run.job("checks")
    with monkeypatch.context() as earlier:
        earlier.setattr(precomputed, "EDITION", "other code")
        precompute(run, silent, CHECKS)
    with pytest.raises(InputError, match="Restart AHB"):
        precompute(run, silent, CHECKS, "other code")
    job.start(needs=CHECKS, edition="other code")
    job.cancel()
    assert not is_ready(run, fit, "checks", CHECKS) and job.status().state == "running"
    precompute(run, silent, **job.arguments)
    assert is_ready(run, fit, "checks", CHECKS)
    (job.folder / "end.json").write_text("{")
    assert job.damaged and damaged_parts(run) == []


def test_an_edition_follows_sources_and_templates_but_no_compiled_file(tmp_path):
    (tmp_path / "__pycache__").mkdir()
    editions = []
    for name in ("effect.py", "report.html", "__pycache__/effect.pyc"):
        (tmp_path / name).write_text("changed")
        editions.append(edition_of(tmp_path))
    assert editions[0] != editions[1] == editions[2]


def test_a_lists_file_is_the_apis_and_goes_with_the_list(workspace, tmp_path):
    run, people = workspace.add_fit("A study", programme().fit), applicants().drop(columns="name")
    private = PrivateList.of(run, "a browser")
    for job in (private.job, private.writing):
        job.folder.mkdir(parents=True)
    people.to_csv(private.source, index=False)
    score_people(run, silent, private.key, "people.csv")
    private.job.end("done")
    asked = {"key": private.key, "better": "higher", "cutoff": {"places": 3}, "ending": "csv"}
    write_list(run, silent, **asked)
    programme().rank(people, better="higher", places=3).save(own := tmp_path / "own.csv")
    written = written_path(private.writing, run.annotations, asked)
    pd.testing.assert_frame_equal(pd.read_csv(written), pd.read_csv(own))
    assert private.writing.is_private
    private.delete()
    assert not list(run.folder.glob("jobs/*"))
