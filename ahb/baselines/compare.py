"""AHB beside the baselines, as one record each."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ahb.baselines.links import seeking_arms
from ahb.baselines.methods import METHODS, check_method, run_baseline
from ahb.boxes.solve import Progress
from ahb.diagnostics.balance import worst_smd
from ahb.diagnostics.reruns import silent
from ahb.effects.average import Effect, effective_size
from ahb.errors import InputError
from ahb.fit.fit import Fit

_EFFECT = ("estimate", "se", "low", "high", "estimand")
_MEASURES = ("units_kept", "n_treated", "n_control", "effective_size", "worst_smd", "worst_term")


def compare(
    fit: Fit, methods: Iterable[str] | None = None, *, progress: Progress = silent
) -> list[dict[str, Any]]:
    """AHB first. A method that cannot run has None for its numbers, and `skipped` says why."""
    names = [methods] if isinstance(methods, str) else list(METHODS if methods is None else methods)
    for name in names:
        check_method(name)
    wanted = int(np.isin(fit.study.t, seeking_arms(fit.settings.estimand)).sum())

    def record(method: str, label: str, numbers: dict[str, Any], skipped: str | None) -> Any:
        return {"method": method, "label": label, **numbers, "units": wanted, "skipped": skipped}

    records = [record("ahb", "AHB", _numbers(fit, fit.effect, fit.weights, len(fit.units)), None)]
    for place, name in enumerate(names):
        label = METHODS[name][0]
        progress(label, place / len(names))
        try:
            baseline = run_baseline(fit, name)
        except InputError as error:
            records.append(record(name, label, dict.fromkeys(_EFFECT + _MEASURES), str(error)))
        else:
            kept = int(np.isfinite(baseline.unit_effects).sum())
            numbers = _numbers(fit, baseline.effect, baseline.weights, kept)
            records.append(record(name, label, numbers, None))
    progress("Done", 1.0)
    return records


def _numbers(fit: Fit, effect: Effect, weights: np.ndarray, kept: int) -> dict[str, Any]:
    t, estimand = fit.study.t, fit.settings.estimand
    used = (int(np.count_nonzero(weights[arm])) for arm in (t, ~t))
    size = min(effective_size(weights[t != arm]) for arm in seeking_arms(estimand))
    measures = (kept, *used, size, *worst_smd(fit.study, weights, estimand))
    numbers = {name: getattr(effect, name) for name in _EFFECT}
    return numbers | dict(zip(_MEASURES, measures, strict=True))
