import json
import zipfile

import pytest

import ahb
from ahb.storage.annotations import Annotations
from tests.studies import mixed_table, quick_match


@pytest.fixture
def result():
    return quick_match(mixed_table(60), ["age", "score"])


def test_pins_name_and_latest_checks_travel_in_the_file(result, tmp_path):
    result.annotations = Annotations(name="Ünï", pins=[{"row": 3, "note": "</script>"}], later=[1])
    result.compare(["mahalanobis"])
    table = result.compare(["propensity"])
    stability = result.stability(relative_gammas=[1.0])
    result.save(tmp_path / "run.ahb")
    kept = ahb.load(tmp_path / "run.ahb").annotations.stored
    assert (
        kept == result.annotations.stored
        and kept["later"] == [1]
        and kept["stability"] == stability
    )
    assert [method["estimate"] for method in kept["comparison"]] == table["estimate"].tolist()


@pytest.mark.parametrize(
    "damaged",
    [
        "{",
        "[]",
        json.dumps({"name": 3}),
        json.dumps({"pins": [{"row": 60, "note": ""}]}),
        json.dumps({"pins": [{"row": 1, "note": ""}] * 2}),
        json.dumps({"comparison": [{"method": "ahb"}]}),
        json.dumps({"placebo": {"estimate": "large"}}),
    ],
)
def test_damaged_attachments_are_refused_by_name(result, tmp_path, damaged):
    result.save(tmp_path / "run.ahb")
    with zipfile.ZipFile(tmp_path / "run.ahb", "a") as archive:
        archive.writestr("attachments.json", damaged)
    with pytest.raises(ahb.InputError, match=r'"run.ahb" is damaged.*attachments'):
        ahb.load(tmp_path / "run.ahb")


def test_a_file_that_would_not_open_is_not_written(result, tmp_path):
    result.annotations = result.annotations.changed(pins=[{"row": "first"}])
    with pytest.raises(ahb.InputError, match=r"attachments\.pins"):
        result.save(tmp_path / "run.ahb")
    assert not list(tmp_path.iterdir())
