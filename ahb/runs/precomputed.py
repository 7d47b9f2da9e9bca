"""What would hold up a request is worked out by a job, which leaves it in the run's `cache/`.

The server puts it into the fit's memo, so a page is drawn in one way whoever did the work.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from ahb.atomic import atomic_write
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.memo import is_remembered, remember
from ahb.progress import Progress
from ahb.runs.edition import EDITION, require_edition
from ahb.runs.needs import SLOW, Need, expected_seconds
from ahb.runs.run import Run
from ahb.runs.tasks import run_fit

LONGEST_REQUEST = 1.0  # seconds


def is_for_a_job(run: Run, seconds: float) -> bool:
    """A reader can start none, so a reader's request does what no job has done yet."""
    return seconds > LONGEST_REQUEST and not run.shared


def is_ready(run: Run, fit: Fit, kind: str, needs: list[Need]) -> bool:
    """Whether a request should go ahead. If not, the job of this kind has been asked to."""
    missing = recall(run, fit, needs)
    if not is_for_a_job(run, expected_seconds(fit, missing)):
        return True
    job = run.job(kind)
    # After a cancel or a failure, the same work waits to be asked for again.
    asked = job.arguments
    is_asked = asked.get("edition") == EDITION and all(need in asked["needs"] for need in missing)
    if not is_asked or job.status().state in ("new", "done"):
        try:
            job.restart(needs=missing, edition=EDITION)
        except OSError:  # a full disk
            return True
    return False


def recall(run: Run, fit: Fit, needs: list[Need]) -> list[Need]:
    """Takes up what jobs have left, and returns the needs that remain."""
    missing = []
    for need in needs:
        slow, arguments = SLOW[need[0]], need[1:]
        if is_remembered(slow.function, fit, *arguments):
            continue
        try:
            if (stored := json.loads(_path(run, fit, need).read_bytes())) is not None:
                remember(slow.from_json(stored), slow.function, fit, *arguments)
        except (OSError, TypeError, ValueError):
            missing.append(need)
    return missing


def precompute(run: Run, progress: Progress, needs: list[Need], edition: str = EDITION) -> None:
    """The job. It leaves None for a refusal, which the page then meets and words itself."""
    require_edition(edition)
    progress("Opening the run", 0)
    fit = run_fit(run)
    missing = recall(run, fit, needs)
    (run.folder / "cache").mkdir(exist_ok=True)
    for place, need in enumerate(missing):
        slow, stored = SLOW[need[0]], None
        progress(slow.stage, place / len(missing))
        with suppress(InputError):
            stored = slow.to_json(slow.function(fit, *need[1:]))
        with atomic_write(_path(run, fit, need)) as file:
            file.write(json.dumps(stored).encode())


def digest(*parts: object) -> str:
    """A name for a result, from all that it depends on beside the match."""
    return hashlib.sha256(json.dumps([EDITION, parts], sort_keys=True).encode()).hexdigest()[:32]


def _path(run: Run, fit: Fit, need: Need) -> Path:
    roles = fit.study.roles
    # No job writes under a reader's name, since a job sees columns that a reader must not.
    words = [roles.labels, roles.outcome_unit, run.shared] if SLOW[need[0]].has_words else None
    return run.folder / "cache" / f"{digest(need, words)}.json"
