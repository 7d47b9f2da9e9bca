"""The report's "For whom" shows what was asked for, and nothing of a few people."""

from functools import cache

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import ahb
from ahb.cli import main
from ahb.diagnostics.forest import forest_columns
from ahb.report.page import report_html
from ahb.report.safe_forest import safe_columns
from ahb.report.safe_heterogeneity import safe_record, safe_segments
from ahb.runs.shares import find_shared, share
from ahb.runs.workspace import Workspace
from layouts.subgroups.forest import forest_card
from layouts.subgroups.forest_view import forest_view
from layouts.view import View
from tests.diagnostics.studies import CITY, messy_table, quick_match
from tests.report.planted import contents

RARE, SECRET, PAY = "Zennor", "Qward", 73_194


@cache
def _fit():
    """`ward`, `pay` and `older` are no covariates. Three treated and no controls live in Zennor."""
    table, draw = messy_table(600), np.random.default_rng(3)
    treated = table.index[table.t == 1]
    table.loc[treated[:3], CITY] = RARE
    table["ward"] = draw.choice([f"{SECRET} A", f"{SECRET} B"], len(table))
    table["pay"] = draw.uniform(2e4, 12e4, len(table)).round(2)
    table["older"] = table.age > 40
    table.loc[treated[3:5], "older"] = ~table.older
    return quick_match(table, ["age", "dose", CITY, "day"]).fit


@pytest.fixture
def result():
    return ahb.Result(_fit())


def safe(result, asked):
    return safe_columns(result.fit, forest_columns(result.fit, asked))


def test_large_groups_have_the_forests_own_numbers(result):
    asked = {"age": [35, 50], "ward": None}
    exact, shown = result.forest(asked), pd.concat(each.table for each in safe(result, asked))
    assert shown.index.tolist() == exact.group.tolist()
    assert shown.units.tolist() == exact.units.tolist()
    assert shown.p_value.tolist() == exact.p_value.tolist()
    assert list(map(result.fit.amounts, shown.low)) == list(map(result.fit.amounts, exact.low))


def test_a_small_group_is_pooled_so_that_the_rest_cannot_give_it_back(result):
    age, city = safe(result, {"age": [40, 59], CITY: None})
    assert age.table.index.tolist() == ["up to 40", "over 40"]
    merged = result.subgroups("age", cuts=40)
    assert age.table.p_value.tolist() == merged.p_value.tolist()
    assert np.bincount(city.places).min() >= 10 and city.table.estimate.notna().all()
    assert city.table.index[-1].endswith("a rare level (pooled)")
    # Table 1 pools levels too, and one pool less the other would count the rare level.
    assert city.table.units.isna().all()


def test_a_column_is_left_out_if_it_tells_of_the_outcome_or_nearly_repeats_another(result):
    age, older, outcome = safe(result, {"age": [40], "older": None, "y": None})
    assert age.table is not None and older.table is None and outcome.table is None
    assert safe(result, ["older"])[0].table is not None


def test_no_cut_point_is_one_persons_value(result, tmp_path):
    pay = result.fit.table.pay
    own = float(pay.sort_values().iloc[200])
    for split in ([own], 4):
        result.forest({"pay": split, CITY: None})
        result.report(tmp_path / "r.html")
        text, numbers = contents(tmp_path / "r.html")
        assert "up to ≈" in text and RARE not in text
        assert not (np.abs(numbers[:, None] - pay.to_numpy()) < 1).any()


def test_segments_hide_rare_levels_single_values_and_small_groups(result):
    result.heterogeneity()
    fit, found = result.fit, result.annotations.heterogeneity
    first, dose = found["segments"][0], np.sort(fit.study.values("dose"))
    whole = {"over": None, "up_to": None, "levels": None, "missing": False}
    levels = [fit.study.covariate(CITY).levels.index(name) for name in (RARE, "Ayr")]

    def shown(split, **held):
        segment = first | {"splits": [whole | split], "held_out": first["held_out"] | held}
        return safe_segments(fit, found | {"segments": [segment]})

    [city] = shown({"covariate": CITY, "levels": levels})
    assert RARE not in city.rule and city.estimate == first["held_out"]["estimate"]
    [cut] = shown({"covariate": "dose", "over": float(dose[100])}, n_control=9)
    assert cut.rule == f"dose over {dose[95:105].mean():.1f} (roughly)" and cut.estimate is None
    assert shown({"covariate": "dose", "up_to": float(dose[2]), "missing": True}) == []
    units = [each["units"] for each in safe_record(fit, found)["targeting"]["higher"]]
    assert np.diff([0, *units, found["targeting"]["units"]]).min() >= 10


def test_a_saved_forest_and_search_reach_the_report_and_the_paper(result, tmp_path):
    run, page = str(tmp_path / "run.ahb"), tmp_path / "run.html"
    assert 'id="for-whom"' not in report_html(result.fit, result.annotations)
    effect = result.fit.amounts(result.forest({"age": "45"}).estimate[0], signed=True)
    result.heterogeneity(better="higher")
    result.save(run)
    assert main(["report", run]) == 0
    text = contents(page)[0]
    for part in ("up to 45", effect, "Hotelling", "Robinson", "by chance"):
        assert part in text
    assert all(f'id="plot-{e}"' in text for e in ("forest", "modifiers", "segments", "targeting"))
    assert main(["report", run, "--forest", "age=33,44", "--forest", "ward,day"]) == 0
    text = contents(page)[0]
    assert "over 33, up to 44" in text and SECRET in text and "up to 45" not in text
    for ending in ("docx", "xlsx"):
        assert main(["export", run, "paper", "-o", str(tmp_path / f"paper.{ending}")]) == 0
    assert effect in [c.text for c in docx.Document(tmp_path / "paper.docx").tables[2].row_cells(2)]
    sheet = openpyxl.load_workbook(tmp_path / "paper.xlsx")["Subgroups"]
    assert effect in [cell.value for cell in sheet["C"]]


def test_a_reader_gets_nothing_of_a_column_outside_the_analysis(result, tmp_path):
    workspace = Workspace(tmp_path)
    run = workspace.add_fit("run", result.fit)
    run.annotate("forest", forest_columns(result.fit, {"ward": None, "pay": [PAY], "age": [45]}))

    def seen(run):
        fit = workspace.fit(run)
        card = f"{forest_card(View({}), run, fit)}{forest_view(fit, {'ward': ''})}"
        return card, report_html(fit, run.annotations).partition('<script id="plotly">')[0]

    for authors, readers in zip(seen(run), seen(find_shared(tmp_path, share(run))), strict=True):
        for secret in (SECRET, f"{PAY:,}"):
            assert secret in authors and secret not in readers
        assert "45" in readers and "forest-keep" not in readers
