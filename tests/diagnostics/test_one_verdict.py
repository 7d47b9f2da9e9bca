"""Python, the command line, the dashboard and the report give one verdict, with every placebo."""

import html
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from scipy.special import expit

import ahb
from ahb.cli import main
from ahb.runs.tasks import run_placebo
from ahb.runs.workspace import Workspace
from layouts import remembered
from layouts.diagnostics.reruns import placebos_view
from tests.diagnostics.studies import quick_match


@pytest.fixture(scope="module")
def fit():
    """`before` shares a hidden cause with the treatment, and `clean` does not. No effect."""
    rng = np.random.default_rng(0)
    x, hidden, *noise = rng.normal(size=(6, 240))
    t = rng.random(240) < expit(0.3 * x + 1.5 * hidden)
    columns = {"before": x + 2 * hidden + noise[0], "clean": 3 * x + noise[1], "z": noise[3]}
    table = pd.DataFrame({"x": x, "t": t, "y": x + noise[2], "f0": x, "f1": x, **columns})
    return quick_match(table, ["x", "z"]).fit


def expect_everywhere(result, folder, capsys):
    verdict, path = result.verdict(), folder / "run.ahb"
    result.save(path)
    assert ahb.load(path).verdict() == verdict
    workspace = Workspace(folder / "workspace")
    with path.open("rb") as file:
        run = workspace.import_run("run.ahb", file)
    assert remembered.verdict(workspace.fit(run), run.annotations) == verdict
    assert main(["report", str(path)]) == 0
    printed, report = capsys.readouterr().out, html.unescape(path.with_suffix(".html").read_text())
    assert verdict["headline"] in printed and verdict["headline"] in report
    for finding in verdict["findings"]:
        assert finding["text"] in report
        assert (finding["text"] in printed) == (finding["level"] != "ok")
    return report


def test_the_sensitivity_analysis_counts_without_being_asked_for(fit, tmp_path, capsys):
    result = ahb.Result(fit)
    [found] = [each for each in result.verdict()["findings"] if each["topic"] == "sensitivity"]
    assert (found["level"], found["text"]) == ("caution", result.sensitivity()["text"])
    assert result.verdict()["level"] == "caution"
    expect_everywhere(result, tmp_path, capsys)


def test_a_placebo_that_passes_does_not_hide_one_that_failed(fit, tmp_path, capsys):
    result = ahb.Result(fit)
    failed, passed = result.placebo("before"), result.placebo("clean")
    assert (failed["passed"], passed["passed"]) == (False, True)
    assert result.verdict()["headline"].startswith("One check failed.")
    assert result.verdict(placebo=passed) == result.verdict()
    section = expect_everywhere(result, tmp_path, capsys).partition('id="placebo"')[2]
    assert failed["text"] in section and passed["text"] in section

    again = result.placebo("clean", also_drop=["z"])
    assert again != passed and result.placebos == {"before": failed, "clean": again}


def test_the_dashboards_jobs_keep_a_result_for_each_column(fit, tmp_path):
    run = Workspace(tmp_path).add_fit("A study", fit)
    for column, also_drop in (("before", []), ("clean", []), ("clean", ["z"])):
        run_placebo(run, lambda *_: None, column, also_drop)
    kept = run.annotations.placebos
    assert [(each["outcome"], each["dropped"]) for each in kept] == [
        ("before", []),
        ("clean", ["z"]),
    ]
    assert remembered.verdict(fit, run.annotations)["level"] == "problem"
    shown = to_json_plotly(placebos_view(fit, kept))
    assert "The placebo run fails" in shown and "finds no clear effect" in shown


def test_a_file_with_the_single_placebo_of_earlier_releases_keeps_it(fit, tmp_path):
    failed = ahb.Result(fit).placebo("before")
    ahb.Result(fit).save(path := tmp_path / "run.ahb")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("attachments.json", json.dumps({"placebo": failed}))
    result = ahb.load(path)
    passed = result.placebo("clean")
    result.save(path)
    assert ahb.load(path).placebos == {"before": failed, "clean": passed}
