import io
import os

import pandas as pd
import pytest

from ahb.errors import InputError
from ahb.runs.refusals import NotFoundError
from ahb.runs.run import Run
from ahb.runs.upload import Upload
from ahb.runs.workspace import Workspace
from ahb.tables import limits
from ahb.tables.reading import ReadOptions


@pytest.mark.skipif(os.name != "posix", reason="Permission bits are POSIX.")
def test_only_the_owner_can_read_and_a_shared_folder_keeps_its_permissions(tmp_path):
    assert Workspace(tmp_path / "new").root.stat().st_mode & 0o777 == 0o700
    tmp_path.chmod(0o755)
    Workspace(tmp_path)
    modes = [(tmp_path / name).stat().st_mode & 0o777 for name in (".", "runs", "uploads")]
    assert modes == [0o755, 0o700, 0o700]


def test_two_files_of_one_name_stay_apart(tmp_path):
    workspace = Workspace(tmp_path)
    for value in (1, 2):
        upload = workspace.add_file("../a.csv", io.BytesIO(f"a,b\n{value},5\n3,4\n".encode()))
        found = workspace.find(Upload, upload.id)
        assert found.name == "../a.csv"
        assert workspace.reading(found, ReadOptions()).table["a"].tolist() == [value, 3]


def test_only_a_whole_id_of_the_right_kind_is_found(tmp_path):
    workspace = Workspace(tmp_path)
    upload = workspace.add_example("nhefs")
    for wrong in (upload.id, f"../uploads/{upload.id}", "", None):
        with pytest.raises(NotFoundError):
            workspace.find(Run, wrong)
    with pytest.raises(NotFoundError):
        workspace.find(Upload, f"../uploads/{upload.id}")


def test_a_file_over_the_limit_is_refused_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        Workspace(tmp_path).add_file("big.csv", io.BytesIO(b"x" * 11))
    assert list((tmp_path / "uploads").iterdir()) == []


def test_sheets_are_listed_without_reading_a_table(tmp_path):
    workspace, book = Workspace(tmp_path), io.BytesIO()
    pd.DataFrame().to_excel(book, sheet_name="Cover")
    for content, sheets in ((book.getvalue(), ["Cover"]), (b"PK,b\n1,2\n", []), (b"", [])):
        assert workspace.add_file("a", io.BytesIO(content)).sheets() == sheets
