"""The checks, worked out once for each fit however many cards and visits ask for them."""

import json
from typing import Any

from ahb.diagnostics import balance as balancing
from ahb.diagnostics import overlap as overlapping
from ahb.diagnostics import sensitivity as confounding
from ahb.diagnostics import subgroups as splitting
from ahb.diagnostics import verdict as judging
from ahb.fit.fit import Fit
from ahb.fit.memo import per_fit

balance = per_fit(balancing.balance)
poorly_matched = per_fit(overlapping.poorly_matched)
sensitivity = per_fit(confounding.sensitivity)
subgroups = per_fit(splitting.subgroups)


def verdict(fit: Fit) -> dict[str, Any]:
    """With the placebo test and the stability check that the run has now."""
    reruns = {kind: fit.attachments.get(kind) for kind in ("placebo", "stability")}
    return _verdict(fit, json.dumps(reruns))


@per_fit
def _verdict(fit: Fit, reruns: str) -> dict[str, Any]:
    return judging.verdict(fit, sensitivity=sensitivity(fit), **json.loads(reruns))
