"""Curves and further outcomes in figures, in the report and on the command line."""

import json
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import ahb
from ahb.cli import main
from ahb.diagnostics.curves import survival_curves, time_ticks
from ahb.report.curves import pooled_curve
from ahb.wording.outcomes import outcome_lines
from tests.outcomes.patients import patients, timed_result
from tests.report.planted import contents

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")


def at_risk_table(figure):
    numbers = [list(trace["text"]) for trace in figure["data"] if trace.get("yaxis") == "y2"]
    return dict(zip(figure["layout"]["yaxis2"]["ticktext"], numbers, strict=True))


def test_the_curves_and_the_numbers_at_risk_are_the_tables_own():
    result, table = timed_result(), patients().assign(weight=lambda _: timed_result().weights)
    figure = result.plot_survival(unmatched=True).to_dict()
    lines = {trace["name"]: trace for trace in figure["data"] if "name" in trace}
    assert list(lines) == ["Treated", "Control", "Control, unmatched"]
    controls = result.survival().curves.query("arm == 'control'")
    assert lines["Control"]["y"] == pytest.approx(100 * controls["survival"].to_numpy(), abs=1e-3)
    assert lines["Control"]["y"] != lines["Control, unmatched"]["y"]

    left = [table[table["days"] >= time] for time in figure["layout"]["xaxis"]["tickvals"]]
    assert at_risk_table(figure) == {
        "Treated": [str(len(rows.query("t == 1"))) for rows in left],
        "Control": [str(len(rows.query("t == 0 and weight > 0"))) for rows in left],
        "Control, weighted": [f"{rows.query('t == 0')['weight'].sum():.0f}" for rows in left],
        "Control, unmatched": [str(len(rows.query("t == 0"))) for rows in left],
    }


@pytest.mark.parametrize("horizon", [0.3, 1, 5, 7, 13, 30, 180, 365, 365.25, 3e5])
def test_ticks_run_from_zero_to_the_horizon_and_do_not_crowd(horizon):
    ticks = time_ticks(horizon)
    assert (ticks[0], ticks[-1]) == (0, horizon) and np.diff(ticks).min() > horizon / 14


@pytest.mark.parametrize("fewest", [3, 10, 25])
def test_a_pooled_curve_has_enough_events_between_any_two_times_that_it_shows(fewest):
    fit, table = timed_result().fit, patients()
    for curve in survival_curves(fit):
        pooled = pooled_curve(curve, fit.outcome.follow_up, fewest)
        events = table.loc[fit.unit_ids[curve.weights > 0]].query("died == 1")["days"]
        times = [*pooled.points["time"][:-1], 40.5]
        assert min(events.between(*ends, "left").sum() for ends in pairwise(times)) >= fewest
        assert len(times) > 2 or fewest == 25
        assert set(pooled.ticks[~np.isnan(pooled.at_risk)]) <= set(pooled.points["time"])
        exact = curve.points.set_index("time")["survival"]
        expected = [1, *(exact[exact.index < time].iloc[-1] for time in times[1:])]
        assert pooled.points["survival"].tolist() == expected
        assert pooled_curve(curve, fit.outcome.follow_up, len(events) + 1) is None


def test_the_report_pools_the_curves_and_withholds_a_rare_outcome(tmp_path):
    fit, path = timed_result().fit, tmp_path / "report.html"
    rare = fit.table.index.isin(fit.table.query("t == 1").index[:3])
    result = ahb.Result(replace(fit, table=fit.table.assign(rare=rare)))
    result.effect_on("cost", outcome_unit="$")
    result.effect_on("rare")
    _, cost, few = outcome_lines(fit, result.annotations.outcomes)

    def figures(**options):
        result.report(path, **options)
        return json.loads(re.search('id="figures">(.*?)</script>', path.read_text())[1])["figures"]

    def steps(figure):
        return next(len(trace["x"]) for trace in figure["data"] if trace.get("name") == "Treated")

    drawn, (text, _) = figures(), contents(path)
    section = re.search('<section id="outcomes">.*?</section>', text, re.S)[0]
    assert cost.treated_text in section and "not adjusted for the number" in section
    assert "Withheld" in section and few.treated_text not in section and "Kuru" not in text
    assert "<b>of</b>" not in path.read_text()
    plotted = [trace["x"] for trace in drawn["outcomes"]["data"] if "error_x" in trace]
    assert len(plotted) == 2 and plotted[1] == [pytest.approx(cost.effect.estimate / cost.spread)]
    events = fit.outcome.follow_up.had_event[fit.study.t].sum()
    assert steps(drawn["survival"]) <= 1 + events // 10 < steps(figures(all_units=True)["survival"])


def test_the_command_line_adds_prints_and_removes(tmp_path, capsys):
    run = str(tmp_path / "run.ahb")
    timed_result().save(run)
    assert main(["outcomes", run, "cost", "age"]) == 2
    assert "placebo" in capsys.readouterr().err and not ahb.load(run).annotations.outcomes

    assert main(["outcomes", run, "--horizon", "20"]) == 0
    result = ahb.load(run)
    _, line = outcome_lines(result.fit, result.annotations.outcomes)
    printed = capsys.readouterr().out
    assert f"Death, by 20 days: {line.effect_text}" in printed and "not adjusted" in printed
    assert result.outcomes["horizon"].tolist() == [40, 20]
    assert result.outcomes["hazard_ratio"].iloc[1] == line.hazard_ratio.estimate

    assert main(["outcomes", run, "died", "--remove", "--json"]) == 0
    [headline] = json.loads(capsys.readouterr().out)
    assert headline["effect"] == result.effect.plain and not ahb.load(run).annotations.outcomes


def test_a_match_on_the_command_line_takes_further_outcomes(tmp_path, capsys):
    patients(80).to_csv(data := tmp_path / "data.csv", index=False)
    roles = ["--treatment", "t", "--outcome", "died", "--covariates", "stage", "--cluster", "none"]
    run = ["match", str(data), *roles, "-o", str(tmp_path / "run.ahb"), "--further-outcomes"]
    assert main([*run, "costs"]) == 2 and not (tmp_path / "run.ahb").exists()
    assert main([*run, "cost"]) == 0 and "cost: +" in capsys.readouterr().out
    assert ahb.load(tmp_path / "run.ahb").outcomes.index.tolist() == ["died", "cost"]
