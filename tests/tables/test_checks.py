import numpy as np
import pandas as pd
import pytest

from ahb.errors import InputError
from ahb.study.checks import check_study
from ahb.study.encoding import build_study
from ahb.study.screening import repeated_rows, screen_covariates
from ahb.study.suggest import suggest_roles
from ahb.tables.examples import EXAMPLES, load_example


def by_arm(table, treated, control):
    treated, control = (pd.Series(np.resize(np.array(each), 120)) for each in (treated, control))
    return treated.where(table["treat"] == 1, control)


def test_too_few_units_are_refused_with_the_counts(people, study_of):
    with pytest.raises(InputError, match=r"1 treated and 119 control rows.* at least 5"):
        check_study(study_of(people.assign(treat=[1] + [0] * 119)), fewest_per_arm=5)
    people.loc[people["treat"] == 1, "income"] = np.nan
    with pytest.raises(InputError, match=r"0 treated and 74 control.*missing outcome: 46"):
        check_study(study_of(people), fewest_per_arm=5)


def test_a_constant_outcome_is_refused(people, study_of):
    with pytest.raises(InputError, match="same value in all 46 treated and 74 control"):
        check_study(study_of(people.assign(income=3)), fewest_per_arm=5)


@pytest.mark.parametrize(
    ("treated", "control", "message"),
    [
        ([60, 70], [20, 30], "60 to 70, .* 20 to 30"),
        (["a", "c"], ["b"], '"a", "c", .* "b"'),
        ([np.nan], [20, 30], "only missing values"),
        ([60, np.nan], [20, 30], "only 60"),
        (["2024-03-01"], ["2021-01-05"], "only 2024-03-01, .* only 2021-01-05"),
    ],
)
def test_arms_without_overlap_are_refused(people, study_of, treated, control, message):
    with pytest.raises(InputError, match=f'do not overlap on "age".*{message}'):
        check_study(study_of(people.assign(age=by_arm(people, treated, control))), fewest_per_arm=5)


@pytest.mark.parametrize(
    ("treated", "control"), [([30, 70], [20, 30]), ([60, np.nan], [20, np.nan]), ([1], [1])]
)
def test_a_shared_bound_or_shared_gaps_are_overlap(people, study_of, treated, control):
    check_study(study_of(people.assign(age=by_arm(people, treated, control))), fewest_per_arm=46)


def test_a_stray_blank_in_each_arm_is_no_overlap(people, study_of):
    age = pd.Series(by_arm(people, [60.0, 70.0], [20.0, 30.0]), people.index)
    age[people.groupby("treat").head(1).index] = np.nan
    with pytest.raises(InputError, match='do not overlap on "age"'):
        check_study(study_of(people.assign(age=age)), fewest_per_arm=5)


def test_more_treated_than_controls_and_more_covariates_than_rows(people, study_of):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 60))).add_prefix("x")
    study = study_of(wide.assign(treat=[1, 1, 1, 0] * 10, income=people["income"]), wide.columns)
    check_study(study, fewest_per_arm=10)
    assert (study.x.shape, screen_covariates(study)) == ((40, 60), [])


NOISE = np.random.default_rng(1).normal(size=120)
SUSPECTS = {
    "serial": (lambda table: np.arange(120)[::-1], "looks like an ID"),
    "PatientID": (lambda table: np.arange(120) * 7919, "looks like an ID"),
    "name": (lambda table: "P" + table["id"], "looks like an ID"),
    "copy": (lambda table: table["income"], "copy of the outcome"),
    "cents": (lambda table: -100 * table["income"], "copy of the outcome"),
    "noisy": (lambda table: table["income"] + 15 * NOISE, "copy of the outcome"),
    "curved": (lambda table: np.exp(table["income"] / 100), "copy of the outcome"),
    "patchy": (lambda table: table["income"].where(NOISE > 0), "copy of the outcome"),
    "dose": (lambda table: 4.5 * table["treat"] + NOISE, "separates the arms"),
    "ward": (lambda table: table["treat"].map({0: "A", 1: "B"}).mask(NOISE > 2, "A"), "separates"),
    "start": (lambda table: table["age"].where(table["treat"] == 1), "separates the arms"),
}


@pytest.mark.parametrize("name", SUSPECTS)
def test_suspects_are_named_with_the_reason(people, study_of, name):
    make, reason = SUSPECTS[name]
    [suspect] = screen_covariates(study_of(people.assign(**{name: make}), ["age", "city", name]))
    assert suspect.columns == (name,)
    assert reason in suspect.text


def test_a_copy_of_a_binary_outcome_is_a_suspect(people, study_of):
    died = NOISE > 0.5
    table = people.assign(
        income=died, year=people["age"].where(died), state=np.where(died, "x", "o")
    )
    suspects = screen_covariates(study_of(table, ["age", "state", "year"]))
    assert [suspect.columns for suspect in suspects] == [("state",), ("year",)]


@pytest.mark.parametrize("rows", [200, 30_000])
def test_an_honest_strong_predictor_is_no_suspect(study_of, rows):
    random = np.random.default_rng(0)
    x, treat = random.normal(size=rows), random.integers(0, 2, rows)
    income = 10 * x + treat + random.normal(0, 0.1, rows)
    assert np.corrcoef(x, income)[0, 1] > 0.995
    table = pd.DataFrame({"x": x, "treat": treat, "income": income, "leak": income.round(1)})
    assert [each.columns for each in screen_covariates(study_of(table, ["x", "leak"]))] == [
        ("leak",)
    ]


def test_copied_rows_are_counted_and_people_who_agree_by_chance_are_not(people, study_of):
    [warning] = repeated_rows(study_of(pd.concat([people, people.head(40)], ignore_index=True)))
    assert "40 of 160 rows repeat" in warning.text
    coarse = people.assign(income=people["income"].round(-2))
    assert coarse.duplicated(["treat", "city", "income"]).sum() > 40
    assert repeated_rows(study_of(coarse, ["city"])) == []


FORMULAS = {
    "change": lambda before, after: after - before,
    "rounded change": lambda before, after: (after - before).round(),
    "mean": lambda before, after: (after + before) / 2,
    "ratio": lambda before, after: after / before**2,
    "per cent": lambda before, after: 100 * (after - before) / before,
}


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("gaps", [False, True])
def test_the_parts_of_an_outcomes_formula_are_suspects(people, study_of, formula, gaps):
    random = np.random.default_rng(2)
    before = pd.Series(random.normal(80, 12, 120))
    after = before + 3 * people["treat"] + 8 * NOISE
    table = people.assign(
        income=FORMULAS[formula](before, after),
        before=before.mask(gaps & (people.index % 9 == 0)),
        after=after,
        rare=people["age"].where(people.index % 3 == 0) ** 2,
    )
    suspects = screen_covariates(
        study_of(table, ["age", "score", "city", "before", "after", "rare"])
    )
    [finding] = suspects
    assert set(finding.columns) == {"before", "after"}
    assert "can be worked out from" in finding.text
    assert suggest_roles(table).covariates == ("age", "score", "city", "rare")
    assert screen_covariates(study_of(table, ["age", "score", "before"])) == []


@pytest.mark.parametrize(("effect", "noise"), [(0, 5), (0.5, 0.1), (0.5, 0)])
def test_honest_predictors_are_no_formula(people, study_of, effect, noise):
    income = 3 * people["age"] + 5 * people["score"] + effect * people["treat"] + noise * NOISE
    assert screen_covariates(study_of(people.assign(income=income))) == []


@pytest.mark.parametrize(
    ("name", "treated", "rows"),
    [
        ("lalonde_psid", 185, 2675),
        ("lalonde_cps", 185, 16177),
        ("lalonde_nsw", 185, 445),
        ("nhefs", 403, 1566),
        ("nhefs_mortality", 428, 1629),
    ],
)
def test_the_examples_are_whole_and_raise_no_doubt(name, treated, rows):
    study = build_study(load_example(name), EXAMPLES[name].roles)
    check_study(study, fewest_per_arm=100)
    assert (study.t.sum(), len(study), screen_covariates(study)) == (treated, rows, [])
    assert repeated_rows(study) == []


def test_the_survival_example_has_the_numbers_of_hernan_and_robins():
    people = load_example("nhefs_mortality")
    assert people.groupby("qsmk")["death"].sum().tolist() == [216, 102]
    months = people.groupby("death")["months"]
    assert (months.min().tolist(), months.max().tolist()) == ([120, 1], [120, 120])
    assert (months.median()[1], round(months.mean()[1], 2)) == (61, 61.14)
    assert people["months"].sum() == 176_764  # the rows of their hazards model
    assert "months" not in load_example("nhefs")


def test_the_experiment_gives_the_published_effect():
    men = load_example("lalonde_nsw")
    means = men.groupby("treat")["re78"].mean()
    assert round(means[1] - means[0], 2) == EXAMPLES["lalonde_psid"].experimental_effect
    assert men.loc[0, "re78"] == 9930.046
    with pytest.raises(InputError, match='Did you mean "nhefs"'):
        load_example("nhef")
