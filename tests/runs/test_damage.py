"""A damaged file in the workspace costs only what it held."""

import json

import pytest

from ahb.errors import InputError
from ahb.runs.damage import damaged_parts
from ahb.runs.records import read_record, write_record
from ahb.runs.run import Run
from ahb.runs.shares import find_shared, share
from ahb.runs.upload import Upload
from ahb.runs.workspace import Workspace
from layouts.addresses import setup_address
from tests.browser.serving import serve
from tests.runs.pages import owner_of, runs_page
from tests.runs.small import small_run
from tests.studies import mixed_table, quick_match

PARTS = {
    "run.json": "record",
    "share.json": "link",
    "attachments/name.json": "name",
    "attachments/pins.json": "pins",
    "attachments/labels.json": "labels",
    "attachments/placebo.json": "placebo tests",
    "attachments/placebos.json": "placebo tests",
    "attachments/stability.json": "stability check",
    "attachments/comparison.json": "comparison",
    "jobs/match/end.json": "match job",
    "jobs/placebo/process.json": "placebo job",
    "jobs/placebo/progress.json": "placebo job",
}
WRONG_TYPES = dict.fromkeys(("value", "token", "state", "pid", "stage", "name"), 5.5)
CONTENTS = [b"", b"\0" * 40, b'{"val\xff', b"null", b"[]", b"{}", json.dumps(WRONG_TYPES).encode()]


@pytest.fixture(scope="module")
def fit():
    return quick_match(mixed_table(60), ["age", "score"]).fit


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("damaged"))
    with serve(workspace.root) as served:
        yield workspace, owner_of(served)


def overwrite(run, name, content):
    (path := run.folder / name).parent.mkdir(parents=True, exist_ok=True)
    if name.startswith("jobs/"):
        write_record(path.with_name("arguments.json"), {})
    path.write_bytes(content)


@pytest.mark.parametrize("name", PARTS)
def test_a_run_with_a_damaged_file_is_marked_opens_and_can_be_deleted(site, fit, name):
    workspace, owner = site
    whole, run = workspace.add_fit("Whole", fit), workspace.add_fit("Hurt", fit)
    for content in CONTENTS:
        overwrite(run, name, content)
        listed = runs_page(owner)
        assert listed.count("Damaged: ") == 1 and f"Damaged: {PARTS[name]}" in listed
        assert whole.id in listed and run.id in listed and "Cannot be opened" not in listed
    page = owner.show(f"/runs/{run.id}/share").text
    assert "Download the report" in page and f"Damaged: {PARTS[name]}" in page
    for route in (f"/runs/{run.id}/explore/pins.json", f"/api/runs/{run.id}/run.ahb"):
        assert owner.get(route).ok
    for each in workspace.every(Run):
        workspace.delete_run(each)
    assert list((workspace.root / "runs").iterdir()) == []


@pytest.mark.parametrize("created", [None, "soon", "2024-01-01", "0001-01-01T00:00:00+14:00"])
def test_a_record_without_a_usable_date_keeps_its_name_author_and_result(tmp_path, fit, created):
    workspace = Workspace(tmp_path)
    workspace.add_fit("Whole", fit)
    path = workspace.add_fit("Mine", fit, author="me").folder / Run.RECORD
    write_record(path, read_record(path) | {"created": created})
    [run] = [run for run in workspace.every(Run) if damaged_parts(run)]
    assert (run.name, run.record.author, workspace.fit(run).effect) == ("Mine", "me", fit.effect)


def test_a_run_that_lost_its_record_is_set_up_again_from_its_result(tmp_path, fit):
    workspace = Workspace(tmp_path)
    (workspace.add_fit("Mine", fit).folder / Run.RECORD).unlink()
    mended = workspace.give_upload(*workspace.every(Run))
    assert (mended.request.roles, damaged_parts(mended)) == (fit.study.roles, [])


def test_a_damaged_run_without_a_result_and_a_damaged_upload_are_listed(site):
    workspace, owner = site
    run = small_run(workspace)
    [upload] = workspace.every(Upload)
    for item in (run, upload):
        (item.folder / item.RECORD).write_bytes(b"")
    (upload.folder / "draft-roles.json").write_bytes(b"")
    assert runs_page(owner).count("Damaged: record") == 2
    assert "The question" in owner.show(setup_address(upload)).text
    with pytest.raises(InputError, match="is damaged"):
        workspace.give_upload(run)
    workspace.delete_run(*workspace.every(Run))
    workspace.delete_upload(upload)
    assert "No runs yet" in runs_page(owner)


def test_writing_again_mends_a_run_and_keeps_what_was_left(tmp_path, fit):
    run = Workspace(tmp_path).add_fit("A study", fit)
    run.pin(1, "An hour's work")
    (path := run.folder / "attachments" / "pins.json").write_bytes(cut := path.read_bytes()[:-3])
    (tmp_path / "access" / f"{(token := share(run))}.json").write_bytes(b"")
    assert (damaged_parts(run), find_shared(tmp_path, token)) == (["pins", "link"], None)
    run.pin(2)
    assert (share(run), damaged_parts(run), run.annotations.notes) == (token, [], {2: ""})
    assert [kept.read_bytes() for kept in path.parent.glob("*.damaged")] == [cut]


def test_a_damaged_ticket_or_secret_stops_neither_the_queue_nor_the_server(tmp_path, monkeypatch):
    monkeypatch.setattr("ahb.runs.jobs.cpu_count", lambda: 0)
    workspace = Workspace(tmp_path)
    (job := small_run(workspace).job()).start()
    for path in (job.ticket, job.ticket.with_name("a.b.c.ticket"), tmp_path / "access/secret.json"):
        path.write_bytes(b"")
    assert (workspace.queue.jobs(), job.status().place) == ([job], 1)
    assert len(secret := workspace.secret()) == 64 and workspace.secret() == secret
