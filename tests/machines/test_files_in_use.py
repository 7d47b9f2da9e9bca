"""Windows refuses to replace, rename, read or delete what another process has open."""

import io
import os
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import ahb
from ahb import atomic
from ahb.runs.run import Run
from ahb.runs.shares import find_shared, revoke, share
from ahb.runs.workspace import Workspace
from tests.runs.small import small_run, wait_for
from tests.studies import mixed_table, quick_match


@pytest.fixture(scope="module")
def result():
    return quick_match(mixed_table(60), ["age"])


def refuse(monkeypatch, owner, name, when):
    real = getattr(owner, name)

    def guarded(path, *arguments, **options):
        if when(path):
            raise PermissionError(13, "Access is denied", str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(owner, name, guarded)


def test_a_file_that_is_briefly_in_use_is_waited_for(result, tmp_path, monkeypatch):
    workspace, tries = Workspace(tmp_path), Counter()

    def every_other_time(path):
        tries[path] += 1
        return (
            tries[path] % 2 and Path(path).suffix not in (".lock", ".ahb") and Path(path).exists()
        )

    for owner, name in ((os, "replace"), (os, "rename"), (Path, "read_bytes")):
        refuse(monkeypatch, owner, name, every_other_time)
    run = workspace.add_fit("A study", result.fit)
    run.pin(1, "First")
    run.pin(2)
    run.rename("Renamed")
    assert (run.name, run.annotations.notes) == ("Renamed", {1: "First", 2: ""})
    token = share(run)
    refuse(monkeypatch, Path, "unlink", every_other_time)
    revoke(run)
    assert find_shared(tmp_path, token) is None
    workspace.delete_run(run)
    assert workspace.every(Run) == []


def test_what_stays_in_use_is_refused_by_name_and_left_whole(result, tmp_path, monkeypatch):
    workspace = Workspace(tmp_path / "workspace")
    token = share(run := workspace.add_fit("A study", result.fit))
    (path := tmp_path / "effects.csv").write_text("Open in Excel")
    monkeypatch.setattr(atomic, "PATIENCE_SECONDS", 0.05)
    refuse(monkeypatch, os, "replace", lambda _: True)
    with pytest.raises(ahb.InputError, match=r'"effects\.csv": it is open in another program'):
        result.export("effects", path)
    with pytest.raises(ahb.InputError, match='"A study": it is open in another program'):
        workspace.delete_run(run)
    assert (path.read_text(), list(tmp_path.glob(".*"))) == ("Open in Excel", [])
    assert workspace.fit(find_shared(workspace.root, token)).effect == result.effect


def test_a_run_is_deleted_while_its_job_has_the_log_open(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    rows = ahb.simulate("linear", 20_000).to_csv(index=False)  # so that the job is seen at work
    upload = workspace.add_file("long.csv", io.BytesIO(rows.encode()))
    (run := small_run(workspace, upload=upload)).job().start()
    process = run.job().process

    def is_held(folder):
        with suppress(psutil.Error):
            return any(Path(folder) in Path(f.path).parents for f in process.open_files())

    wait_for(lambda: is_held(run.folder))
    monkeypatch.setattr(atomic, "PATIENCE_SECONDS", 0)  # so the job must have ended by then
    refuse(monkeypatch, os, "replace", is_held)
    workspace.delete_run(run)
    assert list((tmp_path / "runs").iterdir()) == []
