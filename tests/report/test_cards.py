"""Every result reads as a card or a table, and stays what it was for programs."""

import inspect
import json
import pickle
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cache

import pandas as pd
import plotly.graph_objects as go
import pytest

import ahb
from ahb.effects.estimate import Effect
from ahb.effects.survival import HazardRatio
from ahb.findings import Finding
from tests.diagnostics.test_time_to_event import small

MARKUP = "<img src=x>"


@cache
def results():
    """What each public method or property gives, but for those that read, act or draw."""
    fit = replace(small().fit, findings=(Finding("data.id", "problem", f"{MARKUP} is odd."),))
    result = ahb.Result(fit)
    result.relabel({"x": MARKUP, "before": f"{MARKUP} before", "died": f"{MARKUP} died"})
    unit = result.units.index[0]
    result.pin(unit, MARKUP)
    given = {"unit": unit, "units": fit.table.x > 0, "chosen_on": "x", "by": "x", "method": "naive"}
    given |= {"outcome": "before", "column": "truth", "outcome_share": 0.1, "treatment_share": 0.2}
    given |= {"table": fit.table.head(3), "person": fit.table.loc[unit]}
    options = {"stability": {"seeds": 0, "relative_gammas": [1]}, "rank": {"better": "lower"}}
    options["forest"] = {"columns": ["x"]}
    found = {}
    for name, member in inspect.getmembers(ahb.Result):
        if name.startswith("_") or name == "read_people":
            continue
        if isinstance(member, property):
            found[name] = getattr(result, name)
            continue
        signature = inspect.signature(member)
        gives = signature.return_annotation
        if gives is not None and not (inspect.isclass(gives) and issubclass(gives, go.Figure)):
            arguments = {key: given[key] for key in signature.parameters if key in given}
            found[name] = member(result, **arguments, **options.get(name, {}))
    curves = found["survival"]
    parts = {"rmst": curves.rmst, "hazard_ratio": curves.hazard_ratio}
    return result, found | parts | {"finding": result.findings[0], "condition": found["box"]["x"]}


@pytest.mark.filterwarnings("ignore:.*Do not rely on this")
def test_no_public_method_gives_a_raw_dictionary_or_dataclass():
    found = results()[1]
    assert {"verdict", "effect_on", "settings", "placebos"} < found.keys()
    for name, value in found.items():
        if isinstance(value, pd.DataFrame | pd.Series):
            continue
        assert hasattr(value, "_repr_html_"), name
        for text in (repr(value), str(value)):
            assert not text.startswith(("{", "(", "[", "<ahb", f"{type(value).__name__}(")), name
        assert MARKUP not in value._repr_html_(), name


@pytest.mark.parametrize(
    "name", ["verdict", "placebo", "sensitivity", "subgroup", "compare_unit", "findings", "pins"]
)
def test_users_text_shows_as_text(name):
    shown = results()[1][name]
    assert MARKUP in repr(shown) and "&lt;img src=x&gt;" in shown._repr_html_()


def test_dictionaries_and_tuples_stay_so_for_programs(tmp_path):
    result, found = results()
    for name in ("verdict", "placebo", "placebos", "sensitivity", "bias_bound", "stability"):
        record = found[name]
        assert isinstance(record, dict) and json.loads(json.dumps(record)) == record
        for copy in (pickle.loads(pickle.dumps(record)), deepcopy(record)):
            assert copy == record and repr(copy) == repr(record)
    assert pickle.loads(pickle.dumps(result.warnings)) == (f"{MARKUP} is odd.",)
    checks = {name: found[name] for name in ("placebo", "sensitivity", "stability")}
    assert ahb.Result(result.fit).verdict(**checks) == result.verdict()
    result.relabel(result.labels)
    result.save(tmp_path / "run.ahb")
    assert ahb.load(tmp_path / "run.ahb").effect == Effect(**asdict(result.effect))


@pytest.mark.parametrize(
    ("effect", "numbers"),
    [
        (Effect(3.2e-7, 1.1e-7, 1e-7, 5.4e-7, "ATT"), ["+0.00000032", "0.00000011"]),
        (Effect(0.004, 2.0, -3.9, 3.9, "ATT"), ["+0.004"]),
        (Effect(1956.4, 867.2, 250.1, 3662.7, "ATT"), ["+1,956", "250 to 3,663"]),
        (Effect(0.0, 0.0, 0.0, 0.0, "ATT"), ["0.0 to 0.0"]),
        (
            Effect(-0.3, 0.02, -0.34, -0.26, "ATT", 3e-4, 0.3003, 0.001, 0, 0.04),
            ["0.030%", "0.001"],
        ),
        (Effect(0.1, 0.03, 0.04, 0.16, "ATT", 0.1, 0.0, None, 2.5), ["2.50 or more"]),
        (HazardRatio(*[float("nan")] * 4), ["There is no hazard ratio"]),
    ],
)
def test_an_effect_keeps_its_telling_digits(effect, numbers):
    for text in (repr(effect), effect._repr_html_()):
        assert all(number in text for number in numbers)
