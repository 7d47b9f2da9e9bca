"""Read-only links. A link's token stands in for the run's id, so a reader never learns the id."""

import re
import secrets
import threading
from dataclasses import replace
from pathlib import Path

from ahb.fit.fit import Fit
from ahb.memo import per_fit
from ahb.runs.records import read_record, write_record
from ahb.runs.refusals import ReadOnlyError
from ahb.runs.run import Run

_SHARING = threading.Lock()


def share_token(run: Run) -> str | None:
    """The run's own record decides whether a link works. The index only finds the run."""
    return read_record(run.folder / "share.json").get("token")


def share(run: Run) -> str:
    if run.shared:
        raise ReadOnlyError
    with _SHARING:
        if not (token := share_token(run)):
            token = f"s{secrets.token_hex(20)}"
            write_record(_index(run.folder.parents[1], token), {"run": run.id})
            write_record(run.folder / "share.json", {"token": token})
    return token


def revoke(run: Run) -> None:
    """It writes nothing, so it works on a full disk."""
    if run.shared:
        raise ReadOnlyError
    with _SHARING:
        if token := share_token(run):
            (run.folder / "share.json").unlink()
            _index(run.folder.parents[1], token).unlink(missing_ok=True)


def find_shared(root: Path, token: object) -> Run | None:
    if not isinstance(token, str) or not re.fullmatch("s[0-9a-f]{40}", token):
        return None
    if not (entry := read_record(_index(root, token))):
        return None
    run = Run(root / "runs" / entry["run"], link=token)
    return run if share_token(run) == token else None


@per_fit
def for_readers(fit: Fit) -> Fit:
    """Without the columns outside the analysis, so that no page can show one by mistake."""
    used = fit.study.roles.columns
    return replace(fit, table=fit.table.loc[:, [str(name) in used for name in fit.table.columns]])


def _index(root: Path, token: str) -> Path:
    return root / "access" / f"{token}.json"
