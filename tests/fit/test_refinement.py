import numpy as np
import pandas as pd
import pytest

import ahb
from tests.studies import mixed_table, quick_match

SOLVERS = ["fast", "auto", "exact", "milp"]


@pytest.fixture(scope="module")
def sites():
    table = mixed_table(70)
    site = np.where(table.index % 2, "north", "south")
    site[table.index[table.t == 1][:4]] = "alone"
    return table.assign(site=site)


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_exact_match_never_crosses_and_counts_those_left_out(sites, solver):
    result = quick_match(sites, ["age", "site"], exact_on=["site"], solver=solver, n_jobs=1)
    treated = sites.t.sum()
    assert all(result.group(unit).site.nunique() == 1 for unit in result.units.index)
    assert result.effect.estimand == f"effect among {treated - 4} of {treated} treated"
    assert result.flow.treated.to_dict() == {
        "read": treated,
        "unmatched": 4,
        "analysed": treated - 4,
    }
    assert not result.weights[sites.site == "alone"].any()
    with pytest.raises(ahb.InputError, match="has no box"):
        result.box((sites.site == "alone").idxmax())


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_largest_width_holds_and_drops_only_units_that_no_box_serves(sites, solver):
    limits = {"age": 2, "joined": 45}
    result = quick_match(sites, ["age", "joined"], max_width=limits, solver=solver, n_jobs=1)
    for unit in result.units.index:
        box = result.box(unit)
        assert box["age"].high - box["age"].low <= 2
        assert box["joined"].high - box["joined"].low <= pd.Timedelta(days=45)
    day, served = (sites.joined - sites.joined.min()).dt.days, set()
    for age in sites.age.unique():
        for start in day.unique():
            window = sites[sites.age.between(age, age + 2) & day.between(start, start + 45)]
            served |= set(window.index[window.t == 1]) if (window.t == 0).sum() >= 3 else set()
    assert set(result.units.index) == served and len(served) < sites.t.sum()


def test_no_unit_matched_is_an_error(sites):
    with pytest.raises(ahb.InputError, match=r"0 of \d+ treated have a box"):
        quick_match(sites, ["age", "f0"], exact_on="f0")


def test_trimming_leaves_out_the_flagged_units_and_renames_the_estimand():
    table = ahb.simulate("linear", 300, confounding=4).assign(f0=lambda d: d.true_y0)
    whole, trimmed = (quick_match(table, ["x1", "x2"], trim=trim) for trim in (False, True))
    kept = whole.units.index[~whole.units.poor_overlap]
    assert whole.effect.estimand == "ATT" and len(kept) < len(whole.units)
    assert trimmed.units.index.equals(kept)
    assert trimmed.effect.estimand == f"effect among {len(kept)} of {len(whole.units)} treated"
