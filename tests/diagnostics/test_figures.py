import json

import numpy as np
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


def test_the_love_plot_is_worst_first_and_a_click_names_the_term():
    balance = variant("ATT").balance()
    after = next(trace for trace in love_plot(balance, "ks", 5).data if trace.name == "Balanced")
    assert list(after.customdata) == balance.ks_after.nlargest(5).index.tolist()
    assert list(after.x) == balance.ks_after.nlargest(5).tolist()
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
