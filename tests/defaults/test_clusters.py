import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ahb
from ahb.cli import main
from ahb.effects.average import weighted_estimate
from ahb.models.folds import assign_folds, held_out
from ahb.roles import Roles
from ahb.study.encoding import build_study
from ahb.study.suggest import suggest_roles
from tests.invariants import checked_match
from tests.studies import schools

HERE = Path(__file__).parent


def quick(table, treatment="t", **options):
    both = table["x"], table["x"]
    return checked_match(table, treatment, "y", ["x"], predictions=both, solver="fast", **options)


def found(table, covariates=("x",), **roles):
    return build_study(table, Roles("t", "y", covariates, **roles)).roles.cluster


@pytest.fixture(scope="module")
def result():
    return checked_match(schools(), "t", "y", ["x"], solver="fast")


@pytest.mark.parametrize("arm", ["whole", "mixed"])
def test_the_variance_is_that_of_sandwich_and_near_that_of_survey(arm):
    """sandwich.R made the table and the figures."""
    table = pd.read_csv(HERE / "sandwich.csv")
    stored = json.loads((HERE / "sandwich.json").read_text())[arm]
    result = quick(table, arm, cluster="school", exact_on=["x"])
    assert result.effect.estimate == pytest.approx(stored["estimate"])
    assert result.steps.se["unmatched"] == pytest.approx(stored["unmatched_se"])
    study, influence = result.fit.study, result.fit.estimate.influence
    treated, controls = (np.bincount(study.clusters, influence * a) for a in (study.t, ~study.t))
    assert treated @ treated == pytest.approx(stored["treated_variance"])
    assert controls @ controls == pytest.approx(stored["control_variance"])
    assert result.effect.se == pytest.approx(np.linalg.norm(treated + controls))
    # survey makes almost no correction for few clusters.
    assert 1 < result.effect.se / stored["survey_se"] < 1.1


@pytest.mark.slow
def test_intervals_cover_with_the_clusters_and_not_without():
    def covers(seed, **options):
        table = schools(seed)
        table["x"] = table["x"].round()
        both = table["x"], table["x"]
        effect = ahb.match(table, "t", "y", ["x"], predictions=both, gamma=1, **options).effect
        return effect.low <= 0 <= effect.high

    with pytest.warns(ahb.MatchWarning, match="school_id"):
        assert sum(covers(seed) for seed in range(30)) >= 27
    assert sum(covers(seed, cluster=None) for seed in range(30)) <= 20


def test_the_run_says_what_it_found(result):
    [note] = (finding for finding in result.findings if finding.code == "data.clusters")
    assert note.columns == ("school_id",) and "24 clusters" in note.text
    assert f"Note: {note.text}" in repr(result) and "in 24 clusters by school_id" in repr(result)
    assert result.fit.estimate.interval.degrees_of_freedom < 22


def test_clusters_of_one_row_change_nothing(result):
    fit = result.fit
    none, singles = (
        weighted_estimate(fit.matching, replace(fit.outcome, clusters=each), fit.predictions, True)
        for each in (None, np.arange(len(fit.study)))
    )
    assert singles.interval == pytest.approx(none.interval)


def test_neither_the_rows_order_nor_the_clusters_names_matter(result):
    table = schools().sample(frac=1, random_state=0)
    table["school_id"] = [f"S{99 - k}" for k in table["school_id"]]
    assert checked_match(table, "t", "y", ["x"], solver="fast").effect == result.effect


def test_folds_and_the_holdout_keep_a_cluster_whole(result):
    study = result.fit.study
    for part, count in ((assign_folds(study, 3), 5), (held_out(study, 0.5, 3), 2)):
        assert (pd.Series(part).groupby(study.clusters).nunique() == 1).all()
        assert len(set(part[study.t])) == len(set(part[~study.t])) == count


def test_subgroups_baselines_and_sensitivity_use_the_clusters(result):
    ignoring = checked_match(schools(), "t", "y", ["x"], solver="fast", cluster=None)
    assert (result.subgroups("x", 2).se > 1.3 * ignoring.subgroups("x", 2).se).all()
    assert (result.compare().se > 1.5 * ignoring.compare().se).all()
    bound = result.bias_bound(0.01, 0.01)
    assert bound["high"] - bound["bias"] == pytest.approx(result.effect.high)
    assert result.units.se.mean() > 1.5 * ignoring.units.se.mean()


def test_a_subgroup_in_one_cluster_has_only_counts():
    table = pd.read_csv(HERE / "sandwich.csv")
    groups = quick(table.astype({"school": "category"}), "mixed", cluster="school")
    reasons = groups.subgroups("school").query("units >= 10").reason
    assert len(reasons) and reasons.str.contains("one cluster").all()


def test_clusters_survive_saving(result, tmp_path):
    result.save(tmp_path / "run.ahb")
    loaded = ahb.load(tmp_path / "run.ahb")
    assert repr(loaded) == repr(result)
    pd.testing.assert_frame_equal(loaded.subgroups("x"), result.subgroups("x"))


def test_a_repeated_id_is_a_cluster_and_still_labels_the_rows():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(200, 2)), columns=["x", "y"])
    table = table.assign(t=rng.integers(0, 2, 200), who=np.repeat([f"p{k}" for k in range(40)], 5))
    assert found(table) is None
    result = quick(table, id_column="who")
    assert result.fit.study.roles.cluster == "who"
    assert result.weights.index[[0, 1, 5]].tolist() == ["p0 (1)", "p0 (2)", "p1 (1)"]
    for name in ("patient", "SubjectID", "person_no"):
        assert found(table.rename(columns={"who": name})) == name
    visits = table.assign(visit=[1, 2, 3, 4, 5] * 40).rename(columns={"who": "person"})
    assert found(visits.set_index(["person", "visit"])) == "person"


@pytest.mark.parametrize("name", ["school_id", "village", "k"])
@pytest.mark.parametrize("in_order", [False, True])
def test_groups_that_share_their_treatment_are_found_under_any_name(name, in_order):
    table = schools(name=name)
    if in_order:
        table["t"] = 1 * (table[name] < 9)
    assert found(table) == name
    assert found(table.assign(**{name: [f"g{k}" for k in table[name]]})) == name


def test_the_level_at_which_treatment_was_given_is_chosen():
    table = schools()
    rng, school = np.random.default_rng(0), table["school_id"]
    table["class_id"] = 3 * school + rng.integers(0, 3, len(table))
    table["size"] = rng.integers(100, 200, 24)[school]
    table["district"] = school // 6
    assert found(table, ("x", "size")) == "school_id"
    # A covariate of the school gives it away, even when its name is not there.
    assert found(table[["x", "size", "t", "y"]], ("x", "size")) == "size"


def test_columns_that_only_go_with_the_treatment_are_no_clusters():
    rng = np.random.default_rng(0)
    age = rng.integers(40, 90, 800)
    t = 1 * (age >= 65)
    table = pd.DataFrame({"x": rng.normal(size=800), "t": t, "y": age / 10 + rng.normal(size=800)})
    others = {
        "age": age,
        "dose": t * rng.integers(1, 30, 800),
        "start": pd.Series(pd.Timestamp("2020") + pd.to_timedelta(age, "D")).where(t == 1),
        "pressure_after": (120 - 25 * t + rng.normal(0, 8, 800)).round(),
        "drug": np.where(t, rng.choice(["A", "B"], 800), rng.choice(["none", "placebo"], 800)),
        "school": rng.integers(0, 21, 800),  # years of it
        "Unnamed: 0": np.arange(800) % 400,
        "savings": (rng.lognormal(5 + 2 * t, 1.5) * (rng.random(800) < 0.6 + 0.3 * t)).round(-1),
        "race_id": rng.integers(1, 6, 800),
    }
    assert [name for name, cells in others.items() if found(table.assign(**{name: cells}))] == []


def test_copied_rows_count_once_in_the_interval():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.integers(0, 4, 150), "t": rng.integers(0, 2, 150)})
    table["y"] = table["x"] + rng.normal(size=150)
    once, thrice = (quick(pd.concat([table] * k, ignore_index=True), gamma=0.5) for k in (1, 3))
    assert thrice.effect.se == pytest.approx(once.effect.se)
    assert "in 150 clusters of copies" in repr(thrice)


def test_clusters_that_give_no_interval_are_refused():
    table = schools().assign(region=lambda table: np.where(table["t"], "north", table["school_id"]))
    for name, words in (
        ("region", "treated lie in 1"),
        ("t", "cannot be the cluster"),
        ("no", "no"),
    ):
        with pytest.raises(ahb.InputError, match=words):
            quick(table, cluster=name)
    with pytest.raises(ahb.InputError, match="keep it as the cluster alone"):
        ahb.match(table.astype({"school_id": "category"}), "t", "y", ["x", "school_id"])


def test_the_suggested_covariates_leave_out_the_cluster():
    suggestion = suggest_roles(schools())
    assert (suggestion.covariates, suggestion.id_column) == (("x",), None)
    assert [finding.code for finding in suggestion.findings] == ["data.clusters"]


def test_the_command_line_finds_takes_or_ignores_the_cluster(tmp_path, capsys):
    schools().to_csv(tmp_path / "schools.csv", index=False)

    def se(*flags):
        roles = ["--treatment", "t", "--outcome", "y", "--covariates", "x", "--solver", "fast"]
        main(["match", str(tmp_path / "schools.csv"), *roles, "--json", *flags])
        return json.loads(capsys.readouterr().out)["se"]

    assert se() == se("--cluster", "school_id") > 2 * se("--cluster", "none")


def panel(seed=0):
    """80 people over 20 months. Most of them begin the treatment in month 10."""
    rng, person, month = np.random.default_rng(seed), *np.divmod(np.arange(1600), 20)
    t, x = (rng.random(80) < 0.7)[person] & (month >= 10), rng.normal(size=1600)
    y = x + rng.normal(size=80)[person] + rng.normal(size=1600) / 2
    return pd.DataFrame(
        {"patient": person, "month": [f"m{k}" for k in month], "x": x, "t": t, "y": y}
    )


def test_of_columns_that_cross_the_one_that_matters_more_is_chosen():
    assert {found(panel(seed)) for seed in range(5)} == {"patient"}
    table = schools(name="g")
    table["interviewer_id"] = np.random.default_rng(0).integers(0, 25, len(table))
    assert found(table) == "g"


def test_a_persons_id_does_not_hide_their_school():
    table, rng = schools(), np.random.default_rng(0)
    table["t"] ^= rng.random(len(table)) < 0.07
    twice = pd.concat([table, table.assign(y=table["y"] + rng.normal(size=len(table)))])
    assert found(twice.reset_index(names="pupil_id")) == "school_id"
    table["funding"] = np.where(rng.random(24) < 0.4, np.nan, rng.random(24))[table["school_id"]]
    assert found(table) == "school_id"


def test_a_cluster_in_the_index_outlives_an_id_column():
    table = schools().reset_index(names="pupil").set_index("school_id")
    assert quick(table, id_column="pupil").fit.study.roles.cluster == "school_id"
    with pytest.raises(ahb.InputError, match=r"Use reset_index\(\)"):
        quick(table)


def test_placeholders_bands_and_unreadable_columns_are_no_clusters():
    rng = np.random.default_rng(0)
    x, serial = rng.normal(size=1000), np.arange(1, 1001)
    t = rng.logistic(size=1000) < 1.5 * x
    table = pd.DataFrame({"x": x, "t": t, "y": x + rng.normal(size=1000)})
    others = {
        "referrer_id": np.where(rng.random(1000) < 0.9, 0, serial),
        "patient_id": np.where(rng.random(1000) < 0.4, "unknown", serial),
        "drug_id": 1 + 2 * t + rng.integers(0, 2, 1000),
        "band": pd.qcut(x, 20).astype(str),
        "tags": pd.arrays.ArrowExtensionArray(pa.array([["a"]] * 1000)),
        "blob": [bytes([200, k % 40 + 50 * arm]) for k, arm in enumerate(t.tolist())],
    }
    assert [name for name, cells in others.items() if found(table.assign(**{name: cells}))] == []


def test_rows_without_a_cluster_are_counted_and_an_empty_column_is_refused():
    table = schools()
    result = quick(table.assign(school_id=table["school_id"].mask(table.index < 7)))
    assert any('7 rows have no "school_id"' in warning for warning in result.warnings)
    with pytest.raises(ahb.InputError, match="is empty"):
        quick(table.assign(school_id=None), cluster="school_id")


@pytest.mark.parametrize("roles", [{}, {"id_column": "patient"}, {"cluster": None}])
def test_the_report_counts_people_and_not_their_rows(roles, tmp_path):
    table = panel()
    one = table["patient"] == table.loc[table["t"], "patient"].iloc[0]
    table = table.assign(debt=48_250 * one, job=np.where(one, "Astronaut", ["A", "B"] * 800))
    both = table["x"], table["x"]
    result = checked_match(
        table, "t", "y", ["x", "debt", "job"], predictions=both, gamma=1, **roles
    )
    result.report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    assert "Astronaut" not in text
    assert f">{table.loc[table['t'], 'debt'].mean():,.0f}<" not in text
