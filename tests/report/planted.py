"""A study full of values that must not get out, or must stay text, and a way to look for them."""

import base64
import html
import json
import re
from functools import cache

import numpy as np

import ahb
from tests.studies import mixed_table, quick_match

CITY = "</script><b>city</b> %{y}"
COVARIATES = ["age", "score", CITY, "joined", "debt", "=bonus"]
RARE_LEVEL, OUTSIDE_COLUMN, OUTSIDE_VALUE = "Tristan da Cunha", "diagnosis", "Kuru"
ONLY_BONUS = 86421.0


def planted_table():
    table = mixed_table(200).rename(columns={"city": CITY})
    treated, controls = table.index[table["t"] == 1], table.index[table["t"] == 0]
    draw = np.random.default_rng(1)
    table["id"] = [f"00{row:03}ZQ" for row in table.index]
    table[OUTSIDE_COLUMN] = OUTSIDE_VALUE
    # No one is near the mean, which would then be someone's value by chance.
    spread = draw.normal(0, 600, len(table))
    table["debt"] = -5000 + spread + 400 * np.sign(spread)
    table["f0"] += draw.normal(0, 0.3, len(table))
    table[CITY] = table[CITY].replace({"Lyon": "=1+1", "Oslo": "<img src=x onerror=alert(1)>"})
    table.loc[table.index[table[CITY] == "São Paulo"][-3:], CITY] = "são paulo "
    # Held by the treated alone, so that it is the worst balanced term and the verdict names it.
    table.loc[treated[:9], CITY] = RARE_LEVEL
    # One control has a value, so the controls' mean is that person's.
    table["=bonus"] = np.where(table["t"] == 1, draw.normal(86000, 400, len(table)), np.nan)
    table.loc[treated[3:], "=bonus"] = np.nan
    table.loc[controls[0], "=bonus"] = ONLY_BONUS
    table.loc[controls[1], "y"] = np.nan
    return table


@cache
def _matched():
    return quick_match(planted_table(), COVARIATES, id_column="id", solver="fast", n_jobs=1)


def planted_result():
    """Matched once, with annotations of its own each time."""
    return ahb.Result(_matched().fit)


def contents(path):
    """All of a report's text but Plotly's own code, and its numbers, with arrays decoded."""
    page = re.sub(r'<script id="plotly">.*?</script>', "", path.read_text("utf-8"), flags=re.S)
    decoded = []

    def decode(entry):
        if "bdata" in entry:
            return np.frombuffer(base64.b64decode(entry["bdata"]), entry["dtype"]).tolist()
        return entry

    for block in re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page, re.S):
        decoded.append(json.dumps(json.loads(block, object_hook=decode), ensure_ascii=False))
        page = page.replace(block, "")
    text = "\n".join([html.unescape(page), *decoded])
    found = re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?", text)
    return text, np.array([float(number.replace(",", "")) for number in found])
