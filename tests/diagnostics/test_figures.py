import json

import numpy as np
import pandas as pd
import pytest

import ahb
from ahb.plots.balance import distribution_plot, love_plot
from ahb.plots.forests import comparison_plot, stability_plot, subgroup_plot
from ahb.plots.models import constraints_plot, model_fit_plot, overlap_plot
from ahb.plots.sensitivity import sensitivity_plot
from tests.diagnostics.studies import CITY, variant


@pytest.mark.parametrize("name", ["ATE", "published", "binary"])
def test_users_text_is_escaped_in_every_figure(name):
    result = variant(name)
    fit = result.fit
    figures = [
        *(love_plot(result.balance(), statistic) for statistic in ("smd", "variance_ratio", "ks")),
        *(distribution_plot(fit, term) for term in (CITY, *result.balance().index)),
        overlap_plot(fit),
        model_fit_plot(fit),
        constraints_plot(fit),
        sensitivity_plot(result.sensitivity()),
        stability_plot(fit, result.stability(relative_gammas=[1])),
        comparison_plot(fit, result.compare(), 2.0),
        subgroup_plot(fit, result.subgroups(CITY)),
        subgroup_plot(fit, result.subgroups(fit.outcome.name)),
    ]
    for figure in figures:
        text = json.dumps(json.loads(figure.update_traces(customdata=None).to_json()))
        assert "<b>city" not in text and "<i>Bath" not in text


def many_terms(before, after):
    columns = {"before": before, "boxes": after, "after": after}
    gaps = {f"{name}_{stage}": gap for name in ("smd", "ks") for stage, gap in columns.items()}
    gaps |= {f"variance_ratio_{stage}": np.exp(7 * gap) for stage, gap in columns.items()}
    return pd.DataFrame(gaps | {"kind": "number"}).rename(index="x{}".format)


@pytest.mark.parametrize("statistic", ["smd", "variance_ratio", "ks"])
def test_the_love_plot_keeps_the_terms_that_were_or_are_out_of_balance(statistic):
    # The further apart a term began, the nearer to 0 it ends. The last two end out of balance.
    before = np.r_[np.linspace(-0.9, -0.2, 40), np.full(60, 0.02)]
    after = np.r_[np.linspace(0, 0.004, 98), 0.15, -0.3]
    shown = love_plot(many_terms(before, after), statistic).data[0].customdata
    rest = range(39, -1, -1) if statistic == "ks" else range(40)
    assert list(shown) == [f"x{k}" for k in (99, 98, *rest)]


def test_many_terms_out_of_balance_leave_room_for_the_main_confounders():
    before, after = np.r_[1.2, 0.8, np.zeros(98)], np.r_[0, 0, np.linspace(0.3, 0.11, 98)]
    shown = love_plot(many_terms(before, after), most=10).data[0].customdata
    assert list(shown) == [f"x{k}" for k in (*range(2, 10), 0, 1)]


def test_a_click_on_the_love_plot_names_the_term():
    balance = variant("ATT").balance()
    after = next(trace for trace in love_plot(balance, "ks", 5).data if trace.name == "Balanced")
    assert len(after.x) == 5 and list(after.x) == balance.ks_after[list(after.customdata)].tolist()
    assert list(after.x) == sorted(after.x, reverse=True) and after.x[0] == balance.ks_after.max()
    with pytest.raises(ahb.InputError, match="no covariate or score"):
        distribution_plot(variant("ATT").fit, "height")


def test_distributions_show_the_balance_tables_shares():
    result = variant("ATT")
    figure, line = distribution_plot(result.fit, CITY), result.balance().loc[f"{CITY}: Cork"]
    place = figure.layout.xaxis.ticktext.index("Cork")
    means = [f"mean_{arm}_{when}" for when in ("before", "after") for arm in ("control", "treated")]
    assert [trace.y[place] for trace in figure.data] == pytest.approx(line[means].tolist())


def test_the_sensitivity_curve_is_where_the_bound_equals_the_estimate():
    result = variant("ATT")
    curve = sensitivity_plot(result.sensitivity()).data[0]
    for k in np.flatnonzero((curve.y < 1) & (curve.x < 1))[::10]:
        bias = result.bias_bound(curve.y[k] ** 2, curve.x[k] ** 2)["bias"]
        assert bias == pytest.approx(result.effect.estimate)
    assert curve.y.min() < 1


def test_a_forest_draws_each_interval_on_its_own_row():
    result = variant("ATT")
    table = result.compare()
    drawn = {
        method: (row, x - below)
        for trace in comparison_plot(result.fit, table).data
        for method, row, x, below in zip(
            trace.customdata, trace.y, trace.x, trace.error_x.arrayminus, strict=True
        )
    }
    for row, (method, low) in enumerate(table.low.items()):
        assert drawn.get(method, (row, np.nan)) == (row, pytest.approx(low, nan_ok=True))
