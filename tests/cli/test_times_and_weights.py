"""A time to an event and sampling weights, from the flags to the script and the Runs page."""

import json
from dataclasses import replace

import pytest

import ahb
from ahb.cli import main
from ahb.roles import Roles
from ahb.runs.summary import differences, summarise
from ahb.runs.workspace import Workspace
from ahb.study.encoding import build_study
from ahb.study.suggest import suggest_roles
from tests.invariants import checked_match
from tests.patients import patients

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
ARMS = {"treated": ["high", "low"], "control": ["none", "placebo"], "event": 2}
DATES = {"start_date": "admitted", "end_date": "died_on", "last_contact": "seen_on"}
QUICK = {"solver": "fast", "relative_gamma": 1, "n_jobs": 1}


def test_the_flags_and_the_script_give_the_run_of_the_api(tmp_path, capsys, script):
    patients().to_csv(data := tmp_path / "patients.csv", index=False)
    flags = """--treatment arm --treated low --treated high --control none --control placebo
        --outcome status --event 2 --covariates age --sample-weight stands_for --horizon 180.5
        --start-date admitted --end-date died_on --last-contact seen_on
        --solver fast --relative-gamma 1 --n-jobs 1 --json"""
    assert main(["match", str(data), *flags.split(), "-o", str(tmp_path / "run.ahb")]) == 0
    answer = json.loads(capsys.readouterr().out)
    roles = {"duration": "days", "horizon": 180.5, "sample_weight": "stands_for", **ARMS}
    direct = checked_match(patients(), "arm", "status", ["age"], **roles, **QUICK)
    assert (answer["estimate"], answer["se"]) == (direct.effect.estimate, direct.effect.se)
    assert (answer["horizon"], answer["time_unit"]) == (180.5, "days")
    assert answer["hazard_ratio"]["low"] == direct.survival().hazard_ratio.low
    assert answer["rmst"]["estimate"] == direct.survival().rmst.estimate
    assert script(ahb.load(tmp_path / "run.ahb"), data) == 0


def test_the_runs_page_tells_horizons_weights_and_pools_apart(tmp_path):
    table, workspace = patients(80), Workspace(tmp_path)

    def summary(**changes):
        roles = {"duration": "days", "horizon": 90, "time_unit": "days", **ARMS, **changes}
        risks = (table["age"] / 200,) * 2
        result = ahb.match(table, "arm", "status", ["age"], predictions=risks, **roles, **QUICK)
        return summarise(workspace.add_fit("A", result.fit))

    first, later = summary(), summary(horizon=180)
    assert first.question != later.question and later.outcome.endswith("= 2 by 180 days")
    other = summary(sample_weight="stands_for", control="none")
    assert differences(other, first)[:2] == [
        "Treated against control: high or low against none",
        "Sampling weight: stands_for",
    ]
    assert other.outline.startswith("high or low against none, ATT")
    assert other.outline.endswith("weighted by stands_for")


def test_suggestions_leave_out_the_times_the_weight_and_copies_of_any_part_of_the_outcome():
    table = patients(400)
    died = table["status"] == 2
    table = table.assign(early=died & (table["days"] <= 30), closed=died, years=table["days"] / 365)
    # The study closes on one day, so a survivor's time follows from the honest date of entry.
    table["days"] = table["days"].where(died, 9000 - table["admitted"].dt.day_of_year)
    roles = {"duration": "days", "horizon": 30, "sample_weight": "stands_for", **ARMS}
    found = suggest_roles(
        table.drop(columns=["died_on", "seen_on"]), treatment="arm", outcome="status", **roles
    )
    assert found.covariates == ("age", "score", "admitted")
    assert [each.columns for each in found.findings] == [("early",), ("closed",), ("years",)]


def test_dates_written_as_eight_digits_are_dates():
    table, roles = patients(), Roles("arm", "status", ("age",), horizon=90, **ARMS, **DATES)
    digits = {name: table[name].dt.strftime("%Y%m%d").astype(float) for name in DATES.values()}
    study = build_study(table.assign(**digits), roles)
    assert study.outcome.follow_up.durations.tolist() == table["days"][study.positions].tolist()
    assert study.roles.time_unit == "days"
    digits["died_on"] = digits["died_on"].fillna(99999999)
    with pytest.raises(ahb.InputError, match=r'"died_on" has "99999999.* not a date like the'):
        build_study(table.assign(**digits), roles)
    with pytest.raises(ahb.InputError, match="or choose another column"):
        build_study(table.assign(kind="a"), replace(roles, sample_weight="kind"))
