"""The user's labels are checked, laid over the table's, kept with the result, and editable."""

import json
from pathlib import Path

import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.cli.labels import with_flag_labels
from ahb.roles import Roles
from ahb.study.labels import study_labels
from ahb.tables.labels import column_labels, with_labels
from tests.studies import mixed_table, quick_match

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")

PLAIN = mixed_table(60).assign(
    died=lambda table: (table["y"] > table["y"].median()).astype(int),
    arm=["drug", "placebo", "a=b"] * 20,
    **{"x=y": 1},
)
OWN = {"y": "Weight", "age": "Age", "city": "SECRET", "t=1": "Dieting", "t=0": "Eating as before"}
OWN |= {"died=1": "Death", "died=0": "Survival"}
TABLE = with_labels(PLAIN, OWN)
ODD = "'''\"\\ $roles <b>é</b> %{y}"


def labels_of(labels, table=TABLE, treatment="t", outcome="y", **roles):
    return study_labels(table, Roles(treatment, outcome, ("age",), labels=labels, **roles))


@pytest.fixture
def result(matched):
    return ahb.Result(matched.fit)


@pytest.fixture(scope="module")
def matched():
    return quick_match(TABLE, ["age", "score"], solver="fast", labels={"age": "", "score": ODD})


def test_the_users_labels_lie_over_the_tables_and_change_no_number(result):
    assert result.labels == {k: OWN[k] for k in ("y", "city", "t=1", "t=0")} | {"score": ODD}
    assert "Dieting (against Eating as before)" in str(result)
    plain = quick_match(PLAIN, ["age", "score"], solver="fast")
    assert (plain.effect, plain.labels) == (result.effect, {})
    pd.testing.assert_frame_equal(plain.units, result.units)
    assert study_labels(result.fit.table, result.fit.study.roles) == result.fit.study.roles.labels


@pytest.mark.parametrize("spelling", ["1", "1.0", "True", "true", " yes"])
@pytest.mark.parametrize(
    ("cells", "level"),
    [((0, 1), 1), ((0.0, 1.0), 1), ((False, True), True), (("No", "Yes"), "Yes")],
)
def test_any_spelling_finds_its_level(spelling, cells, level):
    table = PLAIN.assign(t=[cells[code] for code in PLAIN["t"]])
    assert labels_of({f"t={spelling}": "Trained"}, table) == {f"t={level}": "Trained"}


def test_only_the_studys_levels_keep_their_labels():
    assert labels_of(column_labels(TABLE), outcome="died") == OWN
    assert labels_of(column_labels(TABLE)).keys() == OWN.keys() - {"died=0", "died=1"}
    of_all = {"arm=DRUG": "Aspirin", "arm=a=b": "Both", "arm=placebo": "Sugar"}
    found = labels_of(of_all, PLAIN, "arm", treated="drug", control="a=b")
    assert found == {"arm=drug": "Aspirin", "arm=a=b": "Both"}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({"score": "age"}, {"score": "age (score)", "age": "Age (age)"}),
        ({"score": "f0"}, {"score": "f0 (score)"}),
        ({"t=1": "Same", "t=0": "same"}, {"t=1": "Same (1)", "t=0": "same (0)"}),
        ({"t=1": "Control", "t=0": ""}, {"t=1": "Control (1)", "t=0": ""}),
        ({"score": " Two\nlines\u202e\ud800"}, {"score": "Two lines"}),
    ],
)
def test_labels_are_on_one_line_and_never_read_alike(labels, expected):
    assert labels_of(labels).items() >= expected.items()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"scroe": "A"}, '"scroe".*Did you mean "score"'),
        ({"dide=1": "A"}, '"dide=1".*Did you mean "died"'),
        ({"t=2": "A"}, '"t=2" names no level. "t" has [01] .*such as "t=1"'),
        ({"city=Lyon": "A"}, "only the arms and those of a two-valued outcome"),
        ({"y=1": "A"}, "only the arms and those of a two-valued outcome"),
        ({"age": "A" * 81}, "81 characters, and a label may have 80"),
        (["age"], "must be a mapping"),
    ],
)
def test_a_label_that_fits_nothing_is_refused_and_changes_nothing(result, labels, message):
    before = result.fit
    with pytest.raises(ahb.InputError, match=message):
        result.relabel(labels)
    assert result.fit is before
    with pytest.raises(ahb.InputError, match=message):
        ahb.match(TABLE, "t", "y", ["age"], labels=labels)


def test_the_arms_keep_their_labels_among_some_rows_under_an_id_column():
    some = TABLE.assign(id=[f"p{k}" for k in TABLE.index]).iloc[5:]
    fit = quick_match(some, ["age"], id_column="id", solver="fast").fit
    assert fit.study.arm_name(True) == "Dieting" and column_labels(fit.table) == OWN


def test_a_placebo_needs_no_label_of_the_real_outcomes_levels():
    result = quick_match(TABLE, ["age", "score"], "died", solver="fast", labels={"died=1": "End"})
    assert result.placebo("age")["outcome"] == "age"


def test_new_labels_are_saved_and_reproduced_as_text(result, matched, script, tmp_path):
    result.relabel({"t=True": "Fasting", "y": "", "age": "Years"}, outcome_unit="kg")
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    assert loaded.effect == matched.effect and column_labels(loaded.fit.table) == OWN
    used = {"age": "Years", "score": ODD, "t=1": "Fasting", "t=0": "Eating as before"}
    assert loaded.labels == used | {"city": "SECRET"}
    assert "Fasting" in str(loaded) and " kg" in str(loaded) and "raise y by" in str(loaded)
    assert script(loaded) == 0
    names = {"__name__": "script"}
    exec((tmp_path / "run.py").read_text("utf-8"), names)
    assert names["ROLES"]["labels"] == used | {"y": ""}
    loaded.relabel(outcome_unit="")
    assert " kg" not in str(loaded) and "Fasting" in str(loaded)


def test_an_earlier_check_is_told_in_the_later_unit(result):
    result.stability(seeds=0, relative_gammas=[1])
    result.relabel(outcome_unit="kg")
    [told] = [each for each in result.verdict()["findings"] if each["code"] == "stability.shift"]
    assert " kg" in told["text"]


def test_the_report_has_no_label_of_a_column_outside_the_analysis(result, tmp_path):
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8").partition('<script id="plotly">')[0]
    assert "Dieting" in page and "SECRET" not in page


@pytest.mark.parametrize("what", ["rows", "effects", "matches", "boxes", "groups"])
def test_exports_are_the_same_under_any_labels(what, tmp_path):
    result, texts = quick_match(PLAIN, ["age"], "died", solver="fast"), []
    for labels in ({}, {"age": "Age", "died": "Fate", "died=1": "Death", "t=1": "Dieting"}):
        result.relabel(labels)
        result.export(what, tmp_path / "table.csv")
        texts.append((tmp_path / "table.csv").read_bytes())
    assert texts[0] == texts[1]
    if what == "effects":
        mean = pd.read_csv(tmp_path / "table.csv")["difference"].mean()
        assert mean == pytest.approx(result.effect.estimate)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_an_earlier_file_has_no_labels_and_takes_some(number, tmp_path):
    result = ahb.load(Path(__file__).with_name(f"format-{number}.ahb"))
    roles, effect = result.fit.study.roles, result.effect
    assert result.labels == {}
    result.relabel(labels := {roles.outcome: "Grade", f"{roles.treatment}={roles.treated}": "New"})
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    assert (loaded.labels, loaded.effect) == (labels, effect)


@pytest.mark.parametrize(
    ("flag", "key", "label"),
    [
        ("t=1=Trained", "t=1", "Trained"),
        ("t=True=E=mc², or so", "t=True", "E=mc², or so"),
        ("t=Training (1=yes)", "t", "Training (1=yes)"),
        ("t=2=Trained", "t=2", "Trained"),
        ("y=a=b, c", "y", "a=b, c"),
        ("died=1=dead, 0=alive", "died", "1=dead, 0=alive"),
        ("x=y=One", "x=y", "One"),
        ("age = Age", "age", "Age"),
        ("age=", "age", ""),
    ],
)
def test_a_flag_is_split_where_the_table_says(flag, key, label):
    assert with_flag_labels(Roles("t", "y", ("age",)), [flag], PLAIN).labels == {key: label}


def test_the_command_lays_its_flags_over_a_stata_files_labels(tmp_path, capsys):
    file, saved = tmp_path / "study.dta", tmp_path / "run.ahb"
    PLAIN[["t", "y", "age"]].to_stata(
        file,
        write_index=False,
        variable_labels={"y": "Weight", "age": "Age"},
        value_labels={"t": {0: "Waiting", 1: "Dieting"}},
    )
    command = ["match", str(file), "--treatment=t", "--outcome=y", "--covariates=age", "--json"]
    flags = ["--solver=fast", "--labels", "t=1=Fasting, daily", "--labels=age=", "-o", str(saved)]
    assert main([*command, *flags]) == 0
    expected = {"y": "Weight", "t=1": "Fasting, daily", "t=0": "Waiting"}
    assert json.loads(capsys.readouterr().out)["estimate"] == ahb.load(saved).effect.estimate
    assert ahb.load(saved).labels == expected
    assert main([*command, "--labels", "age"]) == 2
    assert "COLUMN=LABEL" in capsys.readouterr().err
