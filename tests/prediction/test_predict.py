from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.prediction.predict import score
from ahb.wording.rule import worded_boxes
from tests.invariants import checked_match, rows_inside
from tests.studies import COVARIATES, mixed_table, patients, quick_match

TABLE = mixed_table(300)
NEW = mixed_table(40, seed=1)[COVARIATES].set_axis([f"new {k}" for k in range(40)])


@pytest.fixture(scope="module")
def result():
    return checked_match(TABLE, "t", "y", COVARIATES, solver="fast")


def groups(result, new):
    """Each scored person's line and box, and the table's rows that meet the rule alone."""
    scored, fit = score(result.fit, new), result.fit
    boxes = worded_boxes(fit.study, scored.boxes, scored.points, scored.x[scored.units])
    lines, analysed = result.predict(new), fit.table.iloc[np.sort(fit.study.positions)]
    assert len(boxes) > len(new) / 2
    for unit, box in zip(scored.units, boxes, strict=True):
        assert rows_inside(new.iloc[[unit]], box, tight=False).all(), "the rule holds the person"
        yield lines.iloc[unit], box, analysed[rows_inside(analysed, box, tight=False)]


def test_the_rows_under_a_rule_add_up_to_its_effect(result):
    predictions = result.predictions
    for line, box, group in groups(result, NEW):
        treated, controls = group[group.t == 1], group[group.t == 0]
        assert (len(treated), len(controls)) == (line.n_treated, line.n_control)
        assert min(line.n_treated, line.n_control) >= result.settings.min_matches
        assert line.rule == str(box) and len(box.rule) <= result.settings.max_conditions
        with_it = treated.y.mean() + line.f1 - predictions.f1[treated.index].mean()
        without = controls.y.mean() + line.f0 - predictions.f0[controls.index].mean()
        assert line.low < line.cate == pytest.approx(with_it - without)
        assert set(line.closest_treated) <= set(treated.index)
        assert set(line.closest_control) <= set(controls.index)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "published"},
        {"min_matches": 12, "relative_gamma": 0.05, "max_conditions": 2},
        {"exact_on": ["member"], "max_width": {"score": 14}, "estimand": "ATE"},
    ],
)
def test_a_box_has_both_arms_and_keeps_the_runs_limits(options):
    result = checked_match(TABLE, "t", "y", COVARIATES, **{"solver": "fast"} | options)
    for line, _, group in groups(result, NEW):
        assert group.t.value_counts().min() == min(line.n_treated, line.n_control)
        assert group.t.value_counts().min() >= result.settings.min_matches
        if "exact_on" in options:
            both = pd.concat([group, NEW.loc[[line.name]]])
            assert both.member.nunique() == 1 and not both.score.max() - both.score.min() > 14


def test_no_answer_depends_on_the_rest_of_the_list(result):
    whole = result.predict(NEW)
    assert whole.index.equals(NEW.index)
    assert list(whole)[:5] == ["cate", "low", "high", "outside", "rule"]
    for part in (NEW.iloc[[7]], NEW.iloc[::-3, ::-1].assign(y="not used")):
        pd.testing.assert_frame_equal(result.predict(part), whole.loc[part.index], atol=1e-5)


def test_a_past_case_is_its_own_closest(result):
    for label, line in result.predict(TABLE.head(30)).query("not outside").iterrows():
        assert line["closest_treated" if TABLE.t[label] else "closest_control"][0] == label


def test_new_units_are_as_accurate_as_the_studys():
    table, new = ahb.simulate("box", 600, seed=1), ahb.simulate("box", 300, seed=2)
    result = checked_match(table, "t", "y", ["x1", "x2", "x3"], solver="fast")
    scored = result.predict(new)
    errors = [(e.cate - t.true_effect).std() for e, t in ((scored, new), (result.units, table))]
    assert errors[0] < 1.3 * errors[1] < 0.7 * new.true_effect.std()
    assert new.true_effect.between(scored.low, scored.high).mean() > 0.9


def test_tied_cases_are_not_chosen_by_their_outcomes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"x": np.repeat(range(8), 100), "t": [0, 1] * 400, "y": rng.normal(size=800)}
    )
    scored = ahb.match(table, "t", "y", ["x"], solver="fast").predict(pd.DataFrame({"x": range(8)}))
    cases = table.loc[scored.closest_control.explode()]
    assert cases.x.tolist() == np.repeat(range(8), 5).tolist() and abs(cases.y.mean()) < 0.6


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"age": 70}, "age is above"),
        ({"score": -40.0}, "score is below"),
        ({"age": np.nan}, "age is missing"),
        ({"joined": pd.Timestamp("2031-01-01")}, "joined is above"),
        ({"city": "Bern"}, "this value of city"),
    ],
)
def test_someone_unlike_the_study_gets_a_reason_and_no_number(result, change, reason):
    [line] = result.predict(NEW.head(1).assign(**change), unknown_levels="flag").itertuples()
    assert line.outside and reason in line.reason and not line.rule
    assert np.isnan([line.cate, line.low, line.high]).all()


def test_values_that_clash_and_a_region_without_treated_are_outside():
    rng = np.random.default_rng(0)
    age, noise = rng.uniform(20, 60, 500), rng.normal(size=(3, 500))
    t = rng.random(500) < 0.6 * (age < 42)
    table = pd.DataFrame(
        {"age": age, "years": age - 20 + noise[0], "z": noise[1], "t": t, "y": noise[2]}
    )
    result = ahb.match(table, "t", "y", ["age", "years", "z"], solver="fast")
    scored = result.predict(pd.DataFrame({"age": [30, 25, 57], "years": [10, 18, 37], "z": 0}))
    assert scored.outside.tolist() == [False, True, True]
    assert "together" in scored.reason[1] and "among the treated" in scored.reason[2]


def test_a_few_extreme_outcomes_give_no_number():
    table = ahb.simulate("linear", 500)
    rich = table.x1 > 0.985
    table.loc[rich, "y"] += 400 * np.random.default_rng(0).normal(size=rich.sum()) + 600
    result = ahb.match(table, "t", "y", ["x1", "x2"], solver="fast")
    scored = result.predict(pd.DataFrame({"x1": [0.5, 0.998], "x2": 0.5}))
    assert scored.outside.tolist() == [False, True] and "too widely" in scored.reason[1]


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (NEW.rename(columns={"age": "Age"}), 'lack the column "age".* Did you mean "Age"'),
        (NEW.assign(city="Olso"), '"city" has "Olso" in data row 1.*Did you mean "Oslo"'),
        (NEW.assign(age="old"), '"age" has "old" in data row 1'),
        (NEW.head(0), "no rows"),
        (NEW.to_numpy(), "must be a pandas DataFrame"),
    ],
)
def test_a_table_that_cannot_be_scored_is_refused_by_its_cause(result, new, message):
    with pytest.raises(ahb.InputError, match=message):
        result.predict(new)


def test_other_spellings_give_the_same_answers(result):
    typed = NEW.assign(
        age=NEW.age.astype(str),
        city=NEW.city.str.upper() + " ",
        member=NEW.member.map({True: "yes", False: "No"}),
        joined=NEW.joined.dt.strftime("%Y-%m-%d"),
    )
    pd.testing.assert_frame_equal(result.predict(typed), result.predict(NEW))


def test_a_reopened_run_gives_the_same_answers(result, tmp_path):
    result.save(tmp_path / "run.ahb")
    pd.testing.assert_frame_equal(ahb.load(tmp_path / "run.ahb").predict(NEW), result.predict(NEW))


def test_the_default_models_stand_in_for_those_that_are_not_at_hand(result):
    with pytest.warns(ahb.MatchWarning, match="not at hand"):
        scored = quick_match(TABLE, solver="fast").predict(NEW)
    pd.testing.assert_frame_equal(scored, result.predict(NEW))
    old = ahb.load(Path(__file__).parents[1] / "fit" / "format-1.ahb")
    with pytest.warns(ahb.MatchWarning, match="not at hand"):
        scored = old.predict(old.fit.table.loc[old.units.index])
    assert scored.cate.mean() == pytest.approx(old.effect.estimate, abs=2 * old.effect.se)


def test_a_groups_risks_are_weighted_and_allow_for_censoring():
    table, roles = patients(), {"duration": "months", "horizon": 24, "sample_weight": "sampling"}
    result = ahb.match(table, "t", "died", ["age", "severity"], solver="fast", **roles)
    counts_as = pd.Series(result.fit.outcome.values, result.fit.unit_ids)
    for line, _, group in groups(result, patients(12, seed=1)):
        treated = group[group.t == 1]
        mean = np.average(counts_as[treated.index], weights=treated.sampling)
        assert line.mean_y_treated == pytest.approx(mean) and -1 <= line.low < line.high <= 1
