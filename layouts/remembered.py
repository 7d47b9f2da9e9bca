"""The checks, worked out once for each fit however many cards and visits ask for them."""

import json

from ahb.diagnostics import balance as balancing
from ahb.diagnostics import overlap as overlapping
from ahb.diagnostics import verdict as judging
from ahb.diagnostics.results import Verdict
from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.storage.annotations import Annotations
from ahb.wording.checks import worded_verdict

balance = per_fit(balancing.balance)
poorly_matched = per_fit(overlapping.poorly_matched)
sensitivity = judging.remembered_sensitivity


def verdict(fit: Fit, annotations: Annotations) -> Verdict:
    return _verdict(
        fit, json.dumps({"placebos": annotations.placebos, "stability": annotations.stability})
    )


@per_fit
def _verdict(fit: Fit, reruns: str) -> Verdict:
    return worded_verdict(fit, **json.loads(reruns))
