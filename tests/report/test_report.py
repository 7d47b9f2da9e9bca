from dataclasses import replace

import pytest

import ahb
from ahb.cli import main
from ahb.findings import Finding
from ahb.report import explorer
from ahb.report.methods import methods_paragraph
from ahb.settings import make_settings
from ahb.wording.sentences import headline_sentence
from tests.diagnostics.studies import variant
from tests.report.planted import CITY, contents, planted_result
from tests.studies import mixed_table, quick_match


def test_the_command_picks_up_what_the_run_holds(tmp_path, capsys):
    result, run, page = planted_result(), str(tmp_path / "run.ahb"), tmp_path / "run.html"
    first, second = result.units.index[:2]
    result.pin(first, "first note")
    result.pin(second, "dropped")
    result.unpin(second)
    result.annotations = result.annotations.changed(name="Spring pilot")
    placebo = result.placebo("debt")
    result.save(run)
    assert ahb.load(run).pins == {first: "first note"}

    assert main(["report", run, "--units"]) == 0
    text = contents(page)[0]
    for expected in (
        "<h1>Spring pilot",
        headline_sentence(result.fit),
        placebo["text"],
        "first note",
    ):
        assert expected in text
    assert 'id="comparison"' not in text and 'id="stability"' not in text
    assert "individual records" in capsys.readouterr().out

    assert main(["report", run, "-o", str(page), "--units", second, "--compare"]) == 0
    text = contents(page)[0]
    assert f"Unit {second} ·" in text and "Mahalanobis" in text and "first note" not in text

    for flags, cause in ((["--units", "nobody"], "no unit"), (["-o", run], "must end in .html")):
        assert main(["report", run, *flags]) == 2
        assert cause in capsys.readouterr().err
    assert main(["export", run, "effects", "-o", str(tmp_path / "effects.csv")]) == 0
    assert ahb.read_table(tmp_path / "effects.csv")["unit"].tolist() == result.units.index.tolist()


def test_too_many_units_are_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ROWS", 100)
    result = planted_result()
    with pytest.raises(ahb.InputError, match="at most 100 rows, and this run has 199"):
        result.report(tmp_path / "report.html", all_units=True, compare=True)
    assert not result.annotations.stored and not list(tmp_path.iterdir())


def test_a_tiny_binary_study_reads_in_points_and_gets_no_histogram(tmp_path):
    table = mixed_table(18).assign(won=lambda rows: (rows["y"] > rows["y"].median()).astype(int))
    result = quick_match(table, ["age"], "won", estimand="ATE", n_jobs=1)
    result.report(tmp_path / "report.html", all_units=True)
    text = contents(tmp_path / "report.html")[0]
    assert "percentage points" in text and 'id="plot-balance"' in text
    assert 'id="plot-effects"' not in text and 'id="plot-overlap"' not in text


@pytest.mark.parametrize(
    ("settings", "source", "said", "unsaid"),
    [
        ({}, ("stack", "cross-fitted"), ["in 5 folds", "tilted", "for each unit"], ["exact on"]),
        (
            {"preset": "published", "solver": "milp", "time_limit": 3},
            ("bart", "holdout"),
            ["BART", "random 50%", "outcomes alone", "0.667 times", "3 seconds", "no further"],
            ["cross-fitted", "tilted", "logit"],
        ),
        (
            {"gamma": 1.5, "exact_on": "age", "max_width": {"joined": 7}, "seed": 9},
            ("Ridge", "separate table"),
            ["(Ridge)", "separate table", "at 1.5", "exact on age", "7 days wide", "seed 9"],
            ["boosted"],
        ),
        ({"trim": True}, ("supplied", "cross-fitted"), ["supplied", "trimmed"], ["boosted"]),
    ],
)
def test_the_methods_follow_the_run(settings, source, said, unsaid):
    fit = planted_result().fit
    if not make_settings(**settings).adjust:
        fit = quick_match(mixed_table(40), ["age"], adjust=False).fit
    provenance = replace(fit.provenance, outcome_model=source[0], training=source[1])
    text = methods_paragraph(
        replace(fit, settings=make_settings(**settings), provenance=provenance)
    )
    assert [words for words in said if words not in text] == []
    assert [words for words in unsaid if words in text] == []


def test_a_notebook_shows_the_summary_with_users_text_escaped():
    fit = planted_result().fit
    shown = ahb.Result(replace(fit, findings=(Finding("data.id", "problem", CITY),)))._repr_html_()
    assert (
        headline_sentence(fit) in shown and "&lt;/script&gt;" in shown and "</script>" not in shown
    )


def test_every_figure_draws_and_none_offers_to_upload():
    result = planted_result()
    unit = result.units.index[0]
    with pytest.raises(ahb.InputError, match="stability"):
        result.plot_stability()
    with pytest.raises(ahb.InputError, match='Did you mean "age"'):
        result.plot_bins("Age")
    result.compare(["naive"])
    result.stability(relative_gammas=[1.0])
    arguments = {"plot_box": [unit], "plot_distribution": [CITY], "plot_subgroups": ["age", 2]}
    with pytest.raises(ahb.InputError, match="not a time to an event"):
        result.plot_survival()
    arguments["plot_forest"] = [["age", CITY]]
    # The planted study is too small for segments.
    larger = dict.fromkeys(("plot_segments", "plot_targeting"), ahb.Result(variant("ATE").fit))
    for name in {name for name in dir(result) if name.startswith("plot_")} - {"plot_survival"}:
        assert getattr(larger.get(name, result), name)(*arguments.get(name, [])).data, name
    for name in ("plot_box_map", "plot_bins", "plot_effects"):
        assert getattr(result, name)(unit=unit).to_json() != getattr(result, name)().to_json()
    figure = result.plot_balance()
    assert '"showSendToCloud": false' in figure.to_html(include_plotlyjs=False)
