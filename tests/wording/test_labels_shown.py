"""People read labels, and programs read raw names."""

import html
import json
import re

import numpy as np
import pytest
from plotly.io.json import to_json_plotly

from ahb.runs.workspace import Workspace
from ahb.wording.text import isolated
from layouts.compare.matches import matches_view
from layouts.compare.page import compare_page
from layouts.diagnostics.balance import balance_table, term_view
from layouts.diagnostics.page import diagnostics_page
from layouts.subgroups.forest_view import forest_view
from layouts.subgroups.page import subgroups_page
from layouts.view import View
from tests.report.planted import contents
from tests.wording.labelled import COVARIATES, HEBREW, LABELS, LONG, TOKEN, labelled_result

OUTCOMES = ("y", "ok")
_FOR_SCRIPTS = ("customdata", "value", "meta", "uirevision")


def shown(thing):
    """Every string of a page or a figure but those that only its scripts read."""

    def without_values(entry):
        return {key: each for key, each in entry.items() if key not in _FOR_SCRIPTS}

    found = json.loads(to_json_plotly(thing), object_hook=without_values)
    return html.unescape(json.dumps(found, ensure_ascii=False))


def raw_names(text):
    return re.findall(rf".{{0,60}}{TOKEN}\w*", text)


def figures(result):
    unit = result.units.index[0]
    return {
        "map": result.plot_box_map(unit),
        "box": result.plot_box(unit),
        "bins": result.plot_bins(unit=unit),
        "effects": result.plot_effects(unit),
        "balance": result.plot_balance(),
        "overlap": result.plot_overlap(),
        "sensitivity": result.plot_sensitivity(),
        "models": result.plot_model_fit(),
        "constraints": result.plot_constraints(),
        "comparison": result.plot_comparison(),
        "stability": result.plot_stability(),
        "subgroups": result.plot_subgroups("qzx_score"),
        "counts": result.plot_subgroups(result.fit.outcome.name),
        **{name: result.plot_distribution(name) for name in COVARIATES},
    }


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_no_raw_name_is_left_on_the_pages_of_checks(tmp_path, outcome):
    result = labelled_result(outcome)
    fit, unit = result.fit, str(result.units.index[0])
    result.save(tmp_path / "run.ahb")
    with (tmp_path / "run.ahb").open("rb") as file:
        run = Workspace(tmp_path / "workspace").import_run("run.ahb", file)
    text = shown(
        [
            *(
                page(View({}), run, fit)
                for page in (diagnostics_page, subgroups_page, compare_page)
            ),
            balance_table(fit),
            term_view(fit, "qzx_score: missing"),
            matches_view(run, fit, unit),
            *(
                forest_view(fit, {by: "3 bands"})
                for by in ("qzx_city", "qzx_t", "qzx_fee", "qzx_ok")
            ),
        ]
    )
    assert raw_names(text) == []
    assert [label for label in LABELS.values() if label not in text] == []


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_no_raw_name_is_left_in_a_figure_or_a_printout(outcome):
    result = labelled_result(outcome)
    unit = result.units.index[0]
    case, verdict = result.case(unit), result.verdict()
    printed = [result, case, result.box(unit), result.compare_unit(unit), result.warnings, verdict]
    texts = [*map(str, printed), result._repr_html_(), case._repr_html_()]
    texts += [result.sensitivity()["text"], *result.subgroups("qzx_age")["note"].dropna()]
    assert raw_names("\n".join(texts)) == []
    assert raw_names(shown([*figures(result).values()])) == []


@pytest.mark.parametrize("outcome", OUTCOMES)
def test_no_raw_name_is_left_in_the_report(tmp_path, outcome):
    result = labelled_result(outcome)
    units = result.units.index[:1]
    result.report(tmp_path / "report.html", units=units, groups=True, all_units=True)
    text = re.sub(r'"customdata": \[.*?\]', "", contents(tmp_path / "report.html")[0])
    assert raw_names(text) == []
    assert LONG in text and isolated(HEBREW) in text and "Fee paid" not in text


def test_tables_for_programs_keep_raw_names():
    result = labelled_result()
    assert set(COVARIATES) == set(result.constraints().index)
    assert set(COVARIATES) == set(result.balance()["covariate"].dropna())
    assert result.subgroups("qzx_fee").index.name == "qzx_fee"
    assert list(result.compare_unit(result.units.index[0]).values) == [*COVARIATES, "qzx_y"]
    assert {each["covariate"] for each in result.sensitivity()["benchmarks"]} <= set(COVARIATES)


def test_a_column_outside_the_analysis_has_one_format():
    ends = re.findall(r"\d[\d,.]*\d", " ".join(labelled_result().subgroups("qzx_fee").index))
    assert len(ends) == 6 and all(re.fullmatch(r"\d\d?,\d{3}", end) for end in ends)


def test_a_long_label_is_cut_or_wrapped_to_fit_a_figure():
    drawn = figures(labelled_result())
    for name in ("balance", "constraints"):
        assert max(map(len, drawn[name].layout.yaxis.ticktext)) <= 56
    for axis in (drawn["qzx_score"].layout.xaxis, drawn["subgroups"].layout.yaxis):
        lines = axis.title.text.split("<br>")
        assert LONG in " ".join(lines) and max(map(len, lines)) <= 44


def test_risks_are_drawn_and_written_in_percent_and_their_differences_in_points(tmp_path):
    result = labelled_result("ok")
    drawn, points = figures(result), 100 * result.effect.estimate
    for name in ("comparison", "stability", "subgroups"):
        assert "(percentage points)" in drawn[name].layout.xaxis.title.text.replace("<br>", " ")
    for name in ("comparison", "stability"):
        [ours] = (trace for trace in drawn[name].data if trace.marker.symbol == "square")
        assert ours.x[0] == pytest.approx(points)
        assert ours.x[0] + ours.error_x.array[0] == pytest.approx(100 * result.effect.high)
        assert ours.hovertext[0].startswith(f"{points:.1f} points")
    assert drawn["subgroups"].data[-1].x[0] == pytest.approx(points)
    bands = drawn["models"].data[2]
    assert 1 < np.max(bands.x) <= 100 and f"{bands.x[0]:.1f}%" in html.unescape(bands.hovertext[0])
    assert all(text.endswith(" points") for text in drawn["sensitivity"].data[-1].hovertext)

    unit = result.units.index[0]
    result.report(tmp_path / "report.html", units=[unit], groups=True)
    page = (tmp_path / "report.html").read_text("utf-8")
    mean = result.units.loc[unit, "mean_y_control"]
    assert f"controls</td><td>−</td><td>{mean:.1%}</td>" in page
    assert re.search(r"<td>Waiting list</td><td>(Passed|Failed)</td><td>[\d.]+%</td>", page)
    effects = json.loads(re.search('id="figures">(.*?)</script>', page)[1])["figures"]["effects"]
    assert effects["layout"]["shapes"][0]["x0"] == pytest.approx(points)
    cate = 100 * result.units["cate"]
    assert cate.min() < np.median(effects["data"][0]["x"]) < cate.max()
