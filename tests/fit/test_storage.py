import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.effects.estimate import Effect
from ahb.tables.reading.record import record_of
from tests.invariants import check_invariants
from tests.studies import mixed_table, quick_match

FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4 = (
    Path(__file__).parent / f"format-{k}.ahb" for k in (1, 2, 3, 4)
)


@pytest.fixture(scope="module")
def result():
    table = mixed_table(90).rename(index="p{}".format)
    table.loc["p3", "y"] = np.nan
    table["note"] = [1, "one", None] * 30
    table["band"] = pd.Categorical([3, 1, 2] * 30, categories=[3, 2, 1], ordered=True)
    table["count"] = pd.array([1, None, 3] * 30, "Int8")
    table[2020] = 1.5
    table.insert(0, "note", "again", allow_duplicates=True)
    return quick_match(table, max_width={"age": 6}, exact_on=["member"], outcome_unit="kg")


def test_a_saved_result_comes_back_whole(result, tmp_path):
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    check_invariants(loaded)
    assert repr(loaded) == repr(result) and loaded.settings == result.settings
    pd.testing.assert_frame_equal(loaded.fit.table, result.fit.table)
    for part in ("units", "steps", "flow", "predictions"):
        pd.testing.assert_frame_equal(
            getattr(loaded, part), getattr(result, part), check_exact=True
        )
    assert all(loaded.box(unit) == result.box(unit) for unit in result.units.index)
    assert all(loaded.matches(unit).equals(result.matches(unit)) for unit in result.units.index)
    assert (loaded.fit.boxes.status == result.fit.boxes.status).all()
    control = result.weights[result.fit.table.t == 0].idxmax()
    assert loaded.box(control) == result.box(control)
    with zipfile.ZipFile(tmp_path / "run.ahb") as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".json", ".parquet"}


def test_format_1_opens():
    """The file is never made again: it stands for what users have stored."""
    result = ahb.load(FORMAT_1)
    check_invariants(result, most_units=100)
    assert result.effect.estimate == pytest.approx(2.30409407)
    assert result.flow.to_dict("index")["read"] == {"treated": 22, "control": 38, "neither": 0}
    assert str(result.box("009")) == "age ≤ 25 and (30.1 ≤ score ≤ 46.4, or missing)"
    assert len(result.group("025")) > 3
    assert result.settings.max_width == {"age": 8}


def test_format_2_opens():
    """This file is never made again either."""
    result = ahb.load(FORMAT_2)
    check_invariants(result, most_units=100)
    assert result.effect.estimate == pytest.approx(2.34635059)
    assert result.matches("001").weight.head(2).to_dict() == pytest.approx(
        {"027": 0.576096, "041": 0.384624}, abs=1e-6
    )
    assert (result.settings.max_conditions, result.settings.n_matches) == (2, 4)
    assert (result.fit.study.roles.cluster, result.settings.incomplete) == (None, "keep")


def test_format_3_opens():
    """Nor is this one."""
    result = ahb.load(FORMAT_3)
    check_invariants(result, most_units=100)
    assert result.effect.estimand == "effect among 37 of 50 treated"
    assert (result.effect.estimate, result.effect.ratio_high) == pytest.approx(
        (0.0392362, 2.250238)
    )
    assert result.subgroups("x", 2).se.tolist() == pytest.approx([0.12096295, 0.10735009])
    assert result.units.index[0] == "4 (2)" and list(result.placebos) == ["x"]
    assert record_of(result.fit.table).corrections


def test_format_4_opens():
    """With pooled arms, dates, censoring, sampling weights, clusters and a further outcome."""
    result = ahb.load(FORMAT_4)
    check_invariants(result, most_units=100)
    assert result.fit.study.roles.treated == ("high", "low")
    assert (result.effect.estimate, result.effect.se) == pytest.approx((0.08285396, 0.14363256))
    found = result.survival()
    assert (found.rmst.estimate, found.hazard_ratio.estimate) == pytest.approx(
        (-3.722497, 1.243094)
    )
    assert result.outcomes.estimate["stay"] == pytest.approx(0.01539665)


def test_format_1_keeps_every_stored_number_and_says_how_to_get_matches(tmp_path):
    with zipfile.ZipFile(FORMAT_1) as archive:
        steps = json.loads(archive.read("manifest.json"))["steps"]
        units, rows = (pd.read_parquet(archive.open(f"{n}.parquet")) for n in ("units", "rows"))
    ahb.load(FORMAT_1).save(tmp_path / "again.ahb")
    for result in (ahb.load(FORMAT_1), ahb.load(tmp_path / "again.ahb")):
        assert result.fit.steps == {step: Effect(**numbers) for step, numbers in steps.items()}
        np.testing.assert_array_equal(result.fit.units, units[result.units.columns])
        np.testing.assert_array_equal(result.fit.weights, rows["balanced_weight"])
        assert "A rerun gives each unit its closest matches" in repr(result)
        for shown in (result.matches, result.case):
            with pytest.raises(ahb.InputError, match="A rerun gives"):
                shown("009")


def rewritten(tmp_path, change, extra=None):
    path = tmp_path / "changed.ahb"
    with zipfile.ZipFile(FORMAT_1) as source, zipfile.ZipFile(path, "w") as target:
        manifest = json.loads(source.read("manifest.json"))
        change(manifest)
        members = {name: source.read(name) for name in source.namelist()}
        for name, data in (
            members | {"manifest.json": json.dumps(manifest)} | (extra or {})
        ).items():
            target.writestr(name, data)
    return path


def test_later_additions_are_passed_over(tmp_path):
    path = rewritten(tmp_path, lambda m: m["settings"].update(later=1), {"later.json": "{}"})
    assert ahb.load(path).effect == ahb.load(FORMAT_1).effect


def test_a_unit_that_was_stored_as_a_number_opens(tmp_path):
    path = rewritten(tmp_path, lambda m: m["roles"].update(outcome_unit=1000))
    result, plain = ahb.load(path), ahb.load(FORMAT_1)
    assert result.fit.study.roles == replace(plain.fit.study.roles, outcome_unit="1000")
    assert result.effect == plain.effect


def test_a_newer_format_is_refused_by_name(tmp_path):
    with pytest.raises(ahb.InputError, match=r'"changed\.ahb" is in format 99'):
        ahb.load(rewritten(tmp_path, lambda m: m.update(format=99)))


def test_a_damaged_file_is_refused_by_name(tmp_path):
    whole = FORMAT_1.read_bytes()
    middle = len(whole) // 2
    for data in (
        b"",
        b"a,b\n1,2\n",
        whole[:middle],
        whole[:middle] + bytes(20) + whole[middle + 20 :],
    ):
        (tmp_path / "bad.ahb").write_bytes(data)
        with pytest.raises(ahb.InputError, match=r'"bad\.ahb" is damaged'):
            ahb.load(tmp_path / "bad.ahb")
    with pytest.raises(ahb.InputError, match="damaged"):
        ahb.load(rewritten(tmp_path, lambda m: m["covariates"].pop()))


def test_a_failed_save_leaves_the_old_file_and_no_other(result, tmp_path):
    resource = pytest.importorskip("resource")
    path = tmp_path / "run.ahb"
    path.write_bytes(b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
    try:
        with pytest.raises(OSError):
            result.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_warnings_that_were_stored_as_text_get_their_codes(tmp_path):
    texts = {
        "data.id": '"n" looks like an ID: its values name rows rather than describe them. Leave it '
        "out of the covariates, or make it the ID column.",
        "data.other": "Words that no release wrote.",
        "overlap.outside": "1,200 of 3,000 matched units have a chance of treatment outside the "
        "other arm's range, so their effects lean on the model. Trimming leaves them out.",
    }
    result = ahb.load(rewritten(tmp_path, lambda m: m.update(warnings=list(texts.values()))))
    assert {finding.code: finding.text for finding in result.findings} == texts
    problems = [each for each in result.verdict()["findings"] if each["topic"] == "data"]
    assert [each["level"] for each in problems] == ["problem", "problem"]
