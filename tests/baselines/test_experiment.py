"""The experiment's effect is a benchmark only for the question that it answers."""

import pytest

import ahb
from ahb.baselines.experiment import experimental_effect
from tests.invariants import checked_match


def fit_of(table, outcome="re78", **options):
    guess = table["re74"]
    options |= {"predictions": (guess, guess), "solver": "fast"}
    return checked_match(table, "treat", outcome, ["age", "re74"], **options).fit


def test_the_example_has_its_benchmark_in_any_row_order():
    table = ahb.load_example("lalonde_nsw").sample(frac=1, random_state=0)
    means = table.groupby("treat")["re78"].mean()
    fit = fit_of(table)
    assert experimental_effect(fit) == pytest.approx(means[1] - means[0], abs=0.01)
    apart = table.assign(age=table.age + 8 * table.treat)
    dropped = [fit_of(apart, trim=True), fit_of(table, exact_on="age")]
    assert len(dropped[0].trimmed) and len(dropped[1].unmatched)
    for other in (*dropped, fit_of(table, estimand="ATC"), fit_of(table, estimand="ATE")):
        assert experimental_effect(other) is None


def test_the_notebook_and_the_report_mark_it(tmp_path):
    result = ahb.Result(fit_of(ahb.load_example("lalonde_nsw")))
    result.compare(["naive"])
    result.report(tmp_path / "report.html")
    assert result.plot_comparison().data[-1].name == "Experiment: 1,794"
    assert "Experiment: 1,794" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_another_question_has_none():
    table = ahb.load_example("lalonde_nsw")
    assert experimental_effect(fit_of(table, "re75")) is None
    assert experimental_effect(fit_of(table, treated=0, control=1)) is None
    assert experimental_effect(fit_of(table.assign(re78=table["re78"] / 1000))) is None
    assert experimental_effect(fit_of(table[table["age"] > 20])) is None
