import numpy as np
import pytest

import ahb
from ahb.edges import read_number
from ahb.report.disclosure import FEWEST_PEOPLE, full_bars, mean_is_safe, round_edges
from tests.report import planted
from tests.report.planted import contents, planted_result
from tests.studies import mixed_table, quick_match


def ids_in(text, result):
    return {label for label in result.fit.table.index if label in text}


def values_in(numbers, values, tolerance=1e-9):
    values = np.abs(np.asarray(values, float))
    return np.isclose(values[:, None], np.unique(numbers), rtol=tolerance, atol=0).any(axis=1)


def written_in(numbers, values, show):
    """Whether each value is there as a table would write it."""
    return values_in(numbers, [read_number(show(value)) for value in values])


def test_the_default_report_holds_no_one(tmp_path):
    result = planted_result()
    result.pin(result.units.index[0], "a private note")
    result.compare(["prognostic", "naive"])
    result.stability(relative_gammas=[1.0])
    result.annotations.stability["notes"].append("Seed 1 gave no estimate. Only Narnia.")
    result.report(tmp_path / "report.html")
    text, numbers = contents(tmp_path / "report.html")

    assert "a rare level (pooled)" in text and "Seed 1 gave no estimate." in text
    assert not ids_in(text, result)
    secrets = (planted.RARE_LEVEL, planted.OUTSIDE_COLUMN, planted.OUTSIDE_VALUE)
    assert [s for s in (*secrets, "a private note", "Narnia") if s in text] == []
    table = result.fit.table
    for values in (table["y"], table["debt"], result.units["cate"], *result.predictions.T.values):
        assert not values_in(numbers, values).any()
    # Also as a table or an axis would round them.
    for name in ("debt", "=bonus"):
        show = result.fit.study.covariate(name).text
        assert not written_in(numbers, table[name].dropna(), show).any()
    # Rounded, an outcome in the middle is as likely to be some mean. One at an end is not.
    ends = table["y"].dropna().sort_values().iloc[[0, 1, 2, -3, -2, -1]]
    assert not written_in(numbers, ends, result.fit.amounts).any()
    rounded = [planted.ONLY_BONUS, table["debt"].min(), table["debt"].max()]
    assert not values_in(numbers, rounded, 2e-4).any()


def test_a_rare_level_that_is_worst_balanced_is_reported_but_not_named(tmp_path):
    result = quick_match(planted.planted_table(), ["age", planted.CITY], solver="fast")
    assert planted.RARE_LEVEL in str(result.verdict())
    assert planted.RARE_LEVEL in result.compare(["naive"])["worst_term"]["ahb"]
    result.report(tmp_path / "report.html")
    text, _ = contents(tmp_path / "report.html")
    assert "in a group that Table 1 pools or withholds" in text and planted.RARE_LEVEL not in text


def test_a_placebos_warning_of_imbalance_names_no_rare_level(tmp_path):
    result = quick_match(planted.planted_table(), ["age", planted.CITY], solver="fast")
    notes = result.placebo("debt")["notes"]
    assert any(f'not balanced: "{planted.CITY}' in note for note in notes)
    result.report(tmp_path / "report.html")
    assert planted.RARE_LEVEL not in contents(tmp_path / "report.html")[0]


def test_the_search_finds_what_the_dashboards_figures_would_give_away(tmp_path):
    result = planted_result()
    figure = result.plot_overlap().to_json()
    (tmp_path / "leak.html").write_text(f'<script type="application/json">{figure}</script>')
    assert values_in(contents(tmp_path / "leak.html")[1], result.predictions["logit"]).any()


@pytest.mark.parametrize("groups", [False, True])
def test_chosen_units_bring_their_matches_or_their_groups_and_no_one_else(tmp_path, groups):
    result = planted_result()
    unit = (result.units["n_treated"] + result.units["n_control"]).idxmin()
    result.report(tmp_path / "report.html", units={unit: "why <i>this</i> one"}, groups=groups)
    text, numbers = contents(tmp_path / "report.html")
    group, case = result.group(unit).index, [unit, *result.matches(unit).index]
    shown, debt = group if groups else case, result.fit.table["debt"]
    assert ids_in(text, result) == set(shown) and len(case) < len(group) < 100
    assert "why <i>this</i> one" in text and planted.OUTSIDE_VALUE not in text
    show, others = result.fit.study.covariate("debt").text, debt.drop(shown)
    assert written_in(numbers, debt[shown], show).all()
    assert not values_in(numbers, others, 1e-7).any()
    assert not written_in(numbers, others, show).any()


def test_a_groups_mean_does_not_give_away_a_member_who_is_not_listed(tmp_path):
    result = quick_match(mixed_table(), exact_on=["member", "city"], max_width={"age": 2})
    unit = result.units.query("n_treated == 2").index[0]
    for groups in (False, True):
        result.report(tmp_path / "report.html", units=[unit], groups=groups)
        assert ("Mean outcome of the 2 treated" in contents(tmp_path / "report.html")[0]) == groups


def test_all_units_still_leaves_out_other_columns_rows_and_notes(tmp_path):
    result = planted_result()
    result.pin(result.units.index[0], "a private note")
    result.report(tmp_path / "report.html", all_units=True)
    text, _ = contents(tmp_path / "report.html")
    assert ids_in(text, result) == set(result.fit.table.dropna(subset="y").index)
    assert planted.OUTSIDE_VALUE not in text and "a private note" not in text


@pytest.mark.parametrize("slip", [{"all_units": "no"}, {"units": [True, False]}, {"units": True}])
def test_a_slip_adds_no_records(tmp_path, slip):
    with pytest.raises(ahb.InputError):
        planted_result().report(tmp_path / "report.html", **slip)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [20, 57, 3000])
def test_bars_are_full_and_an_outlier_moves_no_edge(size):
    values = np.random.default_rng(size).lognormal(size=size)
    edges = round_edges(values, 10)
    bars = full_bars(values, np.ones(size, bool), edges, 10)
    assert min(bar.rows.sum() for bar in bars) >= FEWEST_PEOPLE
    assert (np.sum([bar.rows for bar in bars], axis=0) == 1).all()
    for bar in bars[1:-1]:
        assert (bar.rows == ((bar.low <= values) & (values < bar.high))).all()
    values[values.argmax()] = 1e9
    assert (round_edges(values, 10) == edges).all()


def test_a_mean_of_a_few_is_withheld():
    values, equal = np.arange(40.0), np.ones(40)
    assert mean_is_safe(values, equal, 10)
    assert not mean_is_safe(values, np.where(values == 3, 1000, equal), 10)
    assert not mean_is_safe(np.where(values < 3, values, np.nan), equal, 10)
    assert not mean_is_safe(np.where(values == 3, 9999, 0.0), equal, 10)


def test_one_unit_far_from_its_arm_moves_no_edge():
    values, edges = np.append(np.linspace(0.5, 0.9, 60), 0.02), np.linspace(0, 1, 11)
    bars = full_bars(values, np.ones(61, bool), edges, 10)
    assert bars[0].low == 0.5 and sum(bar.rows.sum() for bar in bars) == 61
