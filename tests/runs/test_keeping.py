"""Attaching, importing, deleting, and a disk that is full."""

import io
import json
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from ahb.errors import InputError
from ahb.runs.records import read_record, write_record
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.run import Run
from ahb.runs.shares import find_shared, share
from ahb.runs.summary import differences, summarise
from ahb.runs.upload import Upload
from ahb.runs.worker import work
from ahb.runs.workspace import Workspace
from ahb.storage.annotations import MOST_PINS, Annotations
from ahb.storage.file import load_file
from tests.runs.small import small_run

SAVED = (Path(__file__).parents[1] / "fit" / "format-1.ahb").read_bytes()


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def run(workspace):
    return workspace.import_run("pilot.ahb", io.BytesIO(SAVED))


def kept_files(workspace):
    return [path for shelf in ("runs", "uploads") for path in (workspace.root / shelf).rglob("*")]


@contextmanager
def file_size_limit(most_bytes):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_pins_from_many_threads_all_reach_the_run_and_the_download(workspace, run, tmp_path):
    fit = workspace.fit(run)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run.pin, range(16)))
    with pytest.raises(InputError, match="not in the study"):
        run.pin(10_000)
    assert workspace.fit(run) is fit
    assert sorted(run.annotations.notes) == list(range(16))
    assert run.fit_path.read_bytes() == SAVED
    (tmp_path / "copy.ahb").write_bytes(run.packed().read())
    assert load_file(tmp_path / "copy.ahb")[1] == run.annotations


def test_pinning_again_keeps_the_note_and_pins_have_limits(run):
    full = Annotations(pins=[{"row": row, "note": "kept"} for row in range(MOST_PINS)])
    assert full.with_pin(0, None) == full
    with pytest.raises(InputError, match="at most"):
        full.with_pin(MOST_PINS, None)
    with pytest.raises(InputError, match="at most"):
        run.pin(0, "x" * (Run.LONGEST_NOTE + 1))


def test_a_damaged_or_newer_file_is_refused_by_name_and_leaves_nothing(workspace):
    with zipfile.ZipFile(newer := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": 99}))
    for content, why in ((SAVED[:-99], "is damaged"), (newer.getvalue(), "is in format 99")):
        with pytest.raises(InputError, match=f'"sent.ahb" {why}'):
            workspace.import_run("sent.ahb", io.BytesIO(content))
    assert kept_files(workspace) == []


def test_a_newer_record_is_refused_and_can_be_deleted(workspace, run):
    write_record(run.folder / Run.RECORD, read_record(run.folder / Run.RECORD) | {"format": 2})
    with pytest.raises(InputError, match='"pilot" was saved by a newer version'):
        workspace.fit(workspace.find(Run, run.id))
    workspace.delete_run(*workspace.every(Run))
    assert kept_files(workspace) == []


def test_an_upload_goes_with_the_last_run_that_needs_it(workspace):
    first = small_run(workspace)
    [upload] = workspace.every(Upload)
    second, token = small_run(workspace, upload=upload), share(first)
    first.job().start()
    process = first.job().process
    workspace.delete_run(first)
    process.wait(10)
    assert find_shared(workspace.root, token) is None
    with pytest.raises(InputError, match="A run needs"):
        workspace.delete_upload(upload)
    assert upload.source.exists()
    workspace.delete_run(second)
    workspace.delete_upload(workspace.add_example("nhefs"))
    assert kept_files(workspace) == []


def test_a_run_opened_by_its_link_refuses_every_change(workspace, run):
    shared = find_shared(workspace.root, share(run))
    job = shared.job()
    for change in (
        job.start,
        job.cancel,
        lambda: shared.rename("x"),
        lambda: workspace.delete_run(shared),
    ):
        with pytest.raises(ReadOnlyError):
            change()


def test_sweeping_removes_only_what_was_abandoned(workspace, run):
    names = ["0" * 32 + ".part", "1" * 32 + ".deleted", "2" * 32 + ".part", "3" * 32, "notes.part"]
    for name in names:
        (folder := workspace.root / "runs" / name).mkdir()
        if name != names[2]:
            os.utime(folder, (0, 0))
    workspace.sweep()
    assert {path.name for path in (workspace.root / "runs").iterdir()} == {run.id, *names[2:]}


def matched(run):
    run.job().folder.mkdir(parents=True, exist_ok=True)
    work(run, "match")
    return run


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_a_full_disk_breaks_only_the_new_run_which_then_runs_again(workspace):
    whole, broken = matched(small_run(workspace)), small_run(workspace)
    with file_size_limit(0), pytest.raises(OSError, match="too large"):
        whole.rename("Lost")
    with file_size_limit(4_000), pytest.raises(OSError, match="too large"):
        workspace.import_run("again.ahb", io.BytesIO(SAVED))
    with file_size_limit(4_000), pytest.raises(OSError, match="too large"):
        matched(broken)
    assert (broken.job().status().state, broken.finished) == ("failed", False)
    assert "no room" in broken.job().status().message
    assert (whole.name, list(workspace.root.rglob("*.part"))) == ("small.csv", [])
    assert workspace.fit(matched(broken)).effect == workspace.fit(whole).effect


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_an_imported_run_is_run_again_from_its_own_table(workspace):
    original = matched(small_run(workspace))
    imported = workspace.import_run("copy.ahb", original.packed())
    workspace.delete_run(original)
    upload = workspace.find(Upload, workspace.give_upload(imported).record.upload)
    same = matched(small_run(workspace, upload=upload))
    wider = matched(small_run(workspace, ("x1", "x2"), upload))
    assert workspace.fit(same).effect == workspace.fit(imported).effect
    assert differences(summarise(same), summarise(imported)) == []
    assert differences(summarise(wider), summarise(imported)) == ["With x2"]
