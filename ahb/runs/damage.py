"""Which of a run's small files cannot be read. The run does without them, and is marked."""

from ahb.runs.run import Run
from ahb.runs.shares import link_is_damaged

_NOUNS = {
    "outcomes": "further outcomes",
    "placebos": "placebo tests",
    "stability": "stability check",
    "forest": "subgroups for the report",
    "heterogeneity": "search for differing effects",
    "better": "choice of which outcome is better",
}


def damaged_parts(run: Run) -> list[str]:
    """By the names that the pages give them."""
    parts = ["record"] * run.record.damaged
    parts += [_NOUNS.get(key, key) for key in run.damaged_annotations()]
    parts += ["link"] * link_is_damaged(run)
    parts += [f"{job.kind} job" for job in run.jobs() if job.damaged and not job.is_expendable]
    return list(dict.fromkeys(parts))
