"""An `.ahb` file is held to the limits of any other input."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ahb
from ahb.runs.workspace import Workspace
from ahb.tables import limits

SAVED = Path(__file__).parent / "format-2.ahb"


def with_member(path, name, column):
    content = io.BytesIO()
    pq.write_table(pa.table({"0": column}), content, store_schema=False)
    with zipfile.ZipFile(SAVED) as saved, zipfile.ZipFile(path, "w") as copy:
        for member in saved.namelist():
            copy.writestr(member, content.getvalue() if member == name else saved.read(member))
    return path


@pytest.mark.parametrize("member", ["table", "rows", "units", "boxes"])
def test_too_many_rows_are_refused_from_the_metadata(tmp_path, monkeypatch, member):
    path = with_member(tmp_path / "run.ahb", f"{member}.parquet", np.zeros(5_003_000, bool))
    read, sizes = pd.read_parquet, []

    def watched(source):
        sizes.append(len(frame := read(source)))
        return frame

    monkeypatch.setattr(pd, "read_parquet", watched)
    with pytest.raises(ahb.InputError, match=r"too large.* 5,003,000 rows, and the limit is 5,000"):
        ahb.load(path)
    assert max(sizes, default=0) < 5000


@pytest.mark.parametrize("member", ["table", "matches"])
def test_a_small_file_that_unpacks_to_gigabytes_is_not_imported(tmp_path, member):
    text = pa.DictionaryArray.from_arrays(np.zeros(30_000, np.int32), ["x" * 100_000])
    path = with_member(tmp_path / "run.ahb", f"{member}.parquet", text)
    with path.open("rb") as file, pytest.raises(ahb.InputError, match="unpacks to more than"):
        Workspace(tmp_path / "workspace").import_run("run.ahb", file)


def test_nothing_is_saved_that_would_not_open(tmp_path, monkeypatch):
    result = ahb.load(SAVED)
    monkeypatch.setattr(limits, "MAX_ROWS", len(result.fit.table) - 1)
    with pytest.raises(ahb.InputError, match="rows, and the limit is"):
        result.save(tmp_path / "run.ahb")
    assert list(tmp_path.iterdir()) == []
