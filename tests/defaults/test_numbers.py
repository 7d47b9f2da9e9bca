import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.fit.pipeline import check_inputs
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.tables.examples import EXAMPLES
from tests.invariants import checked_match


def confounded(values, risk, seed=0):
    """No effect."""
    rng, n = np.random.default_rng(seed), len(values)
    t, y = rng.logistic(size=n) < risk - risk.mean(), 1.5 * risk + rng.normal(size=n)
    return pd.DataFrame({"k": values, "x": rng.normal(size=n), "t": t, "y": y})


def hospitals(seed=0, count=30):
    rng = np.random.default_rng([seed, 1])
    k = rng.integers(0, count, 600)
    return confounded(k + 101, rng.normal(size=count)[k], seed)


def kind(table, **settings):
    study, _ = check_inputs(table, Roles("t", "y", ("k", "x")), Settings(**settings))
    return study.covariate("k").kind


def test_codes_give_the_result_of_a_category_and_the_run_says_so(tmp_path):
    table = hospitals()
    result = checked_match(table, "t", "y", ["k", "x"], solver="fast")
    declared = checked_match(table.astype({"k": "category"}), "t", "y", ["k", "x"], solver="fast")
    assert result.effect == declared.effect and result.effect.low < 0 < result.effect.high
    assert 'Note: "k" is matched as a category of 30 levels' in repr(result)
    result.save(tmp_path / "run.ahb")
    unit = result.units.index[0]
    assert table["k"][unit] in ahb.load(tmp_path / "run.ahb").box(unit)["k"].levels


@pytest.mark.parametrize("count", [20, 60])
def test_codes_are_found_in_any_draw_and_with_gaps(count):
    assert {kind(hospitals(seed, count)) for seed in range(10)} == {"category"}
    table = hospitals(0, count)
    assert kind(table.assign(k=table["k"].mask(table.index < 10))) == "category"


def test_the_user_can_keep_a_number():
    assert kind(hospitals(), quantities=["k"]) == kind(hospitals(), max_width={"k": 3}) == "number"
    with pytest.raises(ahb.InputError, match='no covariate "age"'):
        kind(hospitals(), quantities=["age"])


@pytest.mark.parametrize("n", [600, 20_000])
def test_quantities_stay_numbers(n):
    rng = np.random.default_rng(1)
    age, visits = rng.integers(18, 80, n), rng.poisson(rng.gamma(0.8, 3, n))
    shapes = [
        (age, age / 20),
        (age, ((age - 45) / 20) ** 2),
        (age, np.sin(age / 4)),
        (age, 1.5 * (age >= 65)),
        (visits, 1.5 * (visits > 0)),
        (visits, np.log1p(visits)),
    ]
    assert [kind(confounded(*shape)) for shape in shapes] == ["number"] * len(shapes)


def test_a_persons_age_is_no_code_because_their_visits_are_alike():
    rng, person = np.random.default_rng(0), np.repeat(range(150), 5)
    table = confounded(rng.integers(30, 60, 150)[person], rng.normal(size=150)[person])
    assert kind(table.assign(patient=person)) == "number"


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_lose_no_row_and_gain_no_cluster_or_category(name):
    table, roles = ahb.load_example(name), EXAMPLES[name].roles
    study, _ = check_inputs(table, roles, Settings())
    assert len(study) == table[roles.outcome].notna().sum() and study.clusters is None
    numbers = table[list(roles.covariates)].select_dtypes("number")
    assert {study.covariate(name).kind for name in numbers} == {"number"}


@pytest.mark.parametrize("column", ["y", "x"])
def test_tiny_values_are_right_or_refused(column):
    table = hospitals().head(200)

    def run(factor):
        return checked_match(table.assign(**{column: table[column] * factor}), "t", "y", ["x"])

    scale = 1e-90 if column == "y" else 1
    assert run(1e-90).effect.se / scale == pytest.approx(run(1).effect.se, rel=0.02)
    with pytest.raises(ahb.InputError, match=f'"{column}" differ by at most .* too small'):
        run(1e-165)
