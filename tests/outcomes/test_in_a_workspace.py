"""Further outcomes through a rerun, and what the pages and a link's reader get of a follow-up."""

import io
from dataclasses import replace

import pytest

import ahb
from ahb.diagnostics.verdict import remembered_sensitivity
from ahb.errors import InputError
from ahb.exports.script import script_text
from ahb.plots.selection import Field, field_values, fields
from ahb.progress import silent
from ahb.report.paper import whole_paper
from ahb.report.reading import reading_sentences
from ahb.roles import Roles
from ahb.runs import tasks
from ahb.runs.carried import outcomes_to_carry
from ahb.runs.shares import for_readers
from ahb.runs.workspace import Workspace
from ahb.settings import Settings
from ahb.tables.reading import ReadOptions
from ahb.wording.counting import outcome_cells
from callbacks.setup.offers import _follow_up
from callbacks.setup.table import Source
from layouts.compare.matches import matches_view
from layouts.subgroups.forest_view import forest_view
from tests.outcomes.patients import timed_result
from tests.patients import patients

pytestmark = pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
DATES = {"start_date": "admitted", "end_date": "died_on", "last_contact": "seen_on"}
ROLES = Roles(
    treatment="arm",
    outcome="status",
    covariates=("age",),
    treated="high",
    control=["low", "none", "placebo"],
    event=2,
    horizon=180,
    sample_weight="stands_for",
    **DATES,
)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    table = patients().assign(late=lambda table: table["days"] + 30, cost=lambda t: t["score"] ** 2)
    upload = workspace.add_file("patients.csv", io.BytesIO(table.to_csv(index=False).encode()))
    run = workspace.add_run(upload, ReadOptions(), ROLES, Settings(solver="fast"))
    tasks.match(run, silent)
    return workspace, upload, run


def test_a_rerun_estimates_the_further_outcomes_that_still_fit(first):
    workspace, upload, run = first
    tasks.run_outcome(run, silent, "score")
    tasks.run_outcome(run, silent, "status", horizon=90)
    tasks.run_outcome(run, silent, "cost", outcome_unit="$")
    roles = replace(ROLES, covariates=("age", "score"), duration="late", **dict.fromkeys(DATES))
    rerun = workspace.add_run(upload, ReadOptions(), roles, Settings(solver="fast"))
    with pytest.raises(InputError, match=r'outcome "score" was left out.*is a covariate'):
        tasks.match(rerun, silent, outcomes_to_carry(run))
    earlier, cost = rerun.annotations.outcomes
    assert (earlier["roles"]["duration"], earlier["roles"]["horizon"]) == ("late", 90)
    assert cost["roles"]["outcome_unit"] == "$"
    assert cost["effect"]["estimate"] == ahb.load(rerun.fit_path).effect_on("cost").estimate


def test_a_reader_gets_no_date_and_the_same_account_of_the_run(first):
    workspace, _, run = first
    fit = workspace.fit(run)
    shared = for_readers(fit)
    for name in DATES.values():
        assert Field(name) in fields(fit) and shared.table[name].isna().all()
        with pytest.raises(InputError, match="no column"):
            field_values(shared, Field(name))
    for by in ("age", "stands_for"):
        assert str(forest_view(shared, {by: "2 bands"})) == str(forest_view(fit, {by: "2 bands"}))
    assert reading_sentences(shared) == reading_sentences(fit) != []
    assert script_text(shared, "run.ahb") == script_text(fit, "run.ahb")


def test_the_forms_follow_up_has_no_arms_until_the_treated_level_is_chosen(first):
    _, upload, _ = first
    reading = upload.read(ReadOptions())
    table = reading.table.assign(arm=lambda table: table["arm"].str.len().map({3: "A", 4: "B"}))
    source = Source(upload, ReadOptions(), replace(reading, table=table))
    chosen = {"treatment": "arm", "outcome": "status", "event": "2", "duration": "days"}
    for treated in (None, "B"):
        _, reach = _follow_up(source, chosen | {"treated": treated, "covariates": []})
        assert "Longest time" in str(reach) and ("Treated" in str(reach)) == bool(treated)


def test_new_labels_and_a_link_do_not_repeat_the_sensitivity_analysis():
    fit = timed_result().fit
    found = remembered_sensitivity(fit)
    assert remembered_sensitivity(for_readers(fit.relabelled({"age": "Age"}))) is found
    assert remembered_sensitivity(replace(fit)) is not found


def test_the_compared_unit_shows_what_it_counts_as(first):
    workspace, _, run = first
    fit = workspace.fit(run)
    row = fit.focal[fit.outcome.follow_up.censored[fit.focal]][0]
    shown = str(matches_view(run, fit, str(fit.unit_ids[row])))
    ended, counted = outcome_cells(fit, row)
    assert "Counts as" in shown and shown.index(ended) < shown.index(f"'{counted}'")


def test_the_word_file_keeps_a_further_outcomes_checks_from_the_verdict():
    result = timed_result()
    result.effect_on("score")
    sections = dict(whole_paper(result.fit, result.annotations).sections)
    assert "Kuru" in " ".join(sections["Checks of the further outcomes"])
    assert "Kuru" not in " ".join(sections["Checks"])
