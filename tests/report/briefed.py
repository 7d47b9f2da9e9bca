"""Studies to brief on, and a way to read a briefing."""

import html
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

import ahb
from ahb.findings import Finding
from ahb.report.briefing.trust import WARNINGS
from tests.invariants import checked_match

JARGON = re.compile(
    r"(?i)\bp [<=]|p-value|\bAT[TCE]\b|SMD|propensit|covariate|confound|standard (error|dev)"
    r"|\bCI\b|interval|\bbox|censor|placebo|variance|\bunits?\b|\barms?\b|\{\w+\}"
)
LABELS = {"t=1": "Coaching", "t=0": "No coaching", "y": "Savings", "income": "Income"}


@cache
def _coached(estimand):
    draw, n = np.random.default_rng(0), 500
    table = pd.DataFrame({"income": draw.integers(10, 90, n), "owns": draw.integers(0, 2, n)})
    table["t"] = 1 * (draw.random(n) < 0.25 + table["income"] / 250)
    f0, effect = table["income"] * 5.0 + 80 * table["owns"], 50 + 400 * (table["income"] > 50)
    table["y"] = f0 + effect * table["t"] + draw.normal(0, 90, n)
    table["noise"] = draw.normal(size=n)
    options = {"labels": LABELS | {"owns": "Owns a home"}, "outcome_unit": "$", "solver": "fast"}
    predictions = f0, f0 + effect
    return checked_match(
        table, "t", "y", ["income", "owns"], predictions=predictions, estimand=estimand, **options
    )


def coached(estimand="ATT"):
    """The effect is larger above an income of 50. With annotations of its own each time."""
    return ahb.Result(_coached(estimand).fit)


def with_findings(result, *findings):
    made = ahb.Result(replace(result.fit, findings=findings))
    made.annotations = result.annotations
    return made


def crowded():
    """51 covariates with long names, an effect that differs, and every warning about the data."""
    draw, n = np.random.default_rng(0), 360
    table = pd.DataFrame(draw.normal(size=(n, 51)).round(2) * 1e4).add_prefix("x")
    names, level = list(table), "A level whose name is a whole phrase, number {}"
    f0 = table[names[:4]].sum(axis=1)
    table["x1"] = [level.format(k) for k in np.digitize(table["x1"], [-5e3, 5e3])]
    table["t"], effect = 1 * (draw.random(n) < 0.45), 1e5 * (1 + (table["x0"] > 0))
    table["y"] = f0 + effect * table["t"] + draw.normal(0, 1e4, n)
    question = "In the last twelve months, did anyone in your household receive item {} of the list"
    long = {name: question.format(name) * 2 for name in table}
    table, names = table.rename(columns=long), [long[name] for name in names]
    options = {"predictions": (f0, f0 + effect), "solver": "fast"}
    result = ahb.match(table, long["t"], long["y"], names, **options)
    codes = [code for code in WARNINGS if code.startswith("data.")]
    found = [
        Finding(code, ("problem", "caution")[k % 2], f"{code} {name}", (name,))
        for k, code in enumerate(codes)
        for name in names[k : k + 6]
    ]
    return with_findings(result, *found)


def briefing(result, folder, **options):
    result.report(folder / "brief.html", style="brief", **options)
    return (folder / "brief.html").read_text("utf-8")


def words_of(page, part=None):
    """What a reader sees: all of it, or the element with that id."""
    pattern = rf'<(\w+) id="{part}".*?>(.*?)</\1>' if part else r"<(main)>(.*)</main>"
    found = re.search(pattern, page, re.S)
    text = re.sub(r"<[^>]*>", " ", re.sub(r"</?span[^>]*>", "", found[2])) if found else ""
    return " ".join(html.unescape(text).split())


def numbers_in(text):
    found = re.findall(r"[−+]?\$?\d[\d,]*(?:\.\d+)?", text)
    return [float(re.sub(r"[$,]", "", each).replace("−", "-")) for each in found]
