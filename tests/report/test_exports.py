import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

import ahb
from ahb.exports import registry, writers
from ahb.exports.catalogue import EXPORTS
from ahb.exports.registry import download
from ahb.exports.sheets import Sheet
from tests.report.planted import CITY, COVARIATES, planted_result

HOSTILE = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "{=A1}", "<r>&</r>", "http://a.test"]


def read(result, what, ending="csv"):
    """With the apostrophe that guards a formula in CSV taken off again."""
    file = io.BytesIO(download(result.fit, result.annotations, what, ending).data)
    if ending == "xlsx":
        return pd.read_excel(file, engine="openpyxl")
    table = pd.read_csv(file)
    return table.replace("'=1+1", "=1+1").rename(columns=lambda name: name.removeprefix("'"))


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_members_are_exactly_the_rows_inside_the_exported_bounds(ending):
    result = planted_result()
    rows, boxes = read(result, "rows", ending), read(result, "boxes", ending)
    np.testing.assert_array_equal(rows["debt"], result.fit.table["debt"])
    rows = rows[rows["ahb_status"] != "left out"]
    assert boxes["unit"].tolist() == result.units.index.tolist()
    for box in boxes.to_dict("records"):
        inside = np.ones(len(rows), bool)
        for name in COVARIATES:
            values = rows[name].to_numpy()
            if name == CITY:
                meets = rows[name].isin(json.loads(box[f"{name}_levels"]))
            elif pd.isna(box[f"{name}_low"]):
                meets = False
            else:
                meets = (box[f"{name}_low"] <= values) & (values <= box[f"{name}_high"])
            inside &= np.where(pd.isna(values), box[f"{name}_missing"], meets)
        assert rows["id"][inside].tolist() == result.group(box["unit"]).index.tolist()


def test_the_tables_give_the_results_numbers_again():
    result = planted_result()
    effects = read(result, "effects").set_index("unit").drop(columns="treated")
    pd.testing.assert_frame_equal(effects, result.units, check_names=False, check_exact=True)

    pairs = read(result, "matches")
    left = pairs.eval("weight * (unit_outcome - outcome + predicted - unit_predicted)")
    differences = left.groupby(pairs["unit"], sort=False).sum()
    np.testing.assert_allclose(differences, result.units["difference"])
    for unit, own in pairs.groupby("unit"):
        assert own["match"].tolist() == result.matches(unit).index.tolist()

    matches = read(result, "groups")
    signed = matches["outcome"] * matches["share"] * (2 * matches["treated"] - 1)
    raw = signed.groupby(matches["unit"], sort=False).sum()
    np.testing.assert_allclose(raw, result.units["cate_raw"])
    counts = matches[matches["role"] == "match"].groupby("unit", sort=False).size()
    assert counts.tolist() == result.units["n_control"].tolist()

    rows = read(result, "rows").query("ahb_status != 'left out'")
    left = (rows["y"] - rows["ahb_f0"]) * rows["ahb_weight"] * (2 * rows["ahb_treated"] - 1)
    assert left.sum() / len(result.units) == pytest.approx(result.effect.estimate)
    assert rows["ahb_cate"].dropna().tolist() == result.units["cate"].tolist()


def test_no_column_of_the_users_is_overwritten():
    fit = planted_result().fit
    table = fit.table.assign(weight=70, cate="x", AHB_weight=-1, small=np.float32(0.1))
    rows = read(ahb.Result(replace(fit, table=table)), "rows")
    assert list(rows.columns[: table.shape[1]]) == list(table.columns)
    assert rows.loc[0, ["weight", "cate", "AHB_weight"]].tolist() == [70, "x", -1]
    assert rows["small"][0] == float(np.float32(0.1))
    assert rows["ahb2_weight"].tolist() == ahb.Result(fit).weights.tolist()


def test_text_stays_text_in_csv():
    file = io.BytesIO()
    writers.write_csv(Sheet(["=name"], 0, [[c] for c in [*HOSTILE[:6], "007", -2.5, "-3"]]), file)
    guarded = [f'"\'{text}"' for text in ["=name", *HOSTILE[:6]]]
    assert file.getvalue().decode("utf-8-sig").splitlines() == [*guarded, '"007"', "-2.5", '"-3"']


def test_text_stays_text_in_excel():
    texts, day = [*HOSTILE, "007", "</script>"], pd.Timestamp("2020-02-29 13:01:07")
    as_text = [2**60 + 1, day.tz_localize("UTC"), pd.Timestamp("1850-01-01"), float("inf")]
    kept = [-2.5, 0.1 + 0.2, 1e-300, -7, True, day]
    file = io.BytesIO()
    writers.write_excel(Sheet(["=name"], 0, [[cell] for cell in texts + as_text + kept]), file)
    cells = [row[0] for row in openpyxl.load_workbook(file).active]
    assert [cell.value for cell in cells] == ["=name", *texts, *map(str, as_text), *kept]
    assert all(cell.data_type != "f" and cell.hyperlink is None for cell in cells)


def test_limits_are_refused_by_name_and_leave_no_file(tmp_path, monkeypatch):
    result = planted_result()
    monkeypatch.setattr(writers, "EXCEL_ROWS", 50)
    monkeypatch.setattr(registry, "MOST_ROWS_IN_MEMORY", 50)
    for what, name, cause in (
        ("matches", "m.xlsx", "Excel holds 50. Export it as CSV"),
        ("rows", "rows.txt", "ends in .csv or .xlsx"),
        ("weights", "w.csv", "Choose from"),
    ):
        with pytest.raises(ahb.InputError, match=cause):
            result.export(what, tmp_path / name)
    with pytest.raises(ahb.InputError, match="ahb export"):
        download(result.fit, result.annotations, "matches")
    with pytest.raises(ahb.InputError, match="40,000 characters"):
        writers.write_excel(Sheet(["note"], 1, [["x" * 40_000]]), io.BytesIO())
    assert not list(tmp_path.iterdir())
    result.export("groups", tmp_path / "m.csv")
    sizes = result.units["n_treated"] + result.units["n_control"]
    assert len(pd.read_csv(tmp_path / "m.csv")) == sizes.sum()


def test_the_registry_says_truly_which_downloads_hold_records():
    result = planted_result()
    result.pin(result.units.index[0])
    result.annotations = result.annotations.changed(name='../Pilot "2"\r\n')
    for what, export in EXPORTS.items():
        ending = next(iter(set(export.formats) - {"xlsx", "docx"}), "docx")
        data, name, mime = download(result.fit, result.annotations, what, ending)
        assert name == f"Pilot-2-{what}.{ending}" and mime.startswith("text/") != (ending == "docx")
        if ending == "docx":
            data = zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml")
        assert (result.units.index[0].encode() in data) == export.holds_records
