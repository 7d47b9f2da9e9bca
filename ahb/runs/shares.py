"""Read-only links. A link's token stands in for the run's id, so a reader never learns the id."""

import re
import secrets
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from ahb.fit.fit import Fit
from ahb.memo import per_fit, same_numbers
from ahb.runs.records import ITEM_ID, is_damaged, record_or_none, remove_record, write_record
from ahb.runs.run import Run
from ahb.tables.labels import with_labels
from ahb.tables.reading.record import record_of, with_record

_TOKEN = "s[0-9a-f]{40}"


class _Share(BaseModel):
    token: str = Field(pattern=f"^{_TOKEN}$")


class _IndexEntry(BaseModel):
    run: str = Field(pattern=f"^{ITEM_ID}$")


def share_token(run: Run) -> str | None:
    """The run's own record decides whether a link works. The index only finds the run."""
    found = record_or_none(run.folder / "share.json", _Share)
    return found.token if found else None


def link_is_damaged(run: Run) -> bool:
    if token := share_token(run):
        return find_shared(run.folder.parents[1], token) is None
    return is_damaged(run.folder / "share.json", _Share)


def share(run: Run) -> str:
    with run.changing():
        token = share_token(run) or f"s{secrets.token_hex(20)}"
        if find_shared(run.folder.parents[1], token) is None:
            write_record(_index(run.folder.parents[1], token), {"run": run.id})
            write_record(run.folder / "share.json", {"token": token})
    return token


def revoke(run: Run) -> None:
    """It writes nothing, so it works on a full disk."""
    with run.changing():
        token = share_token(run)
        remove_record(run.folder / "share.json")
        forget_link(run.folder.parents[1], token)


def forget_link(root: Path, token: str | None) -> None:
    if token:
        remove_record(_index(root, token))


def find_shared(root: Path, token: object) -> Run | None:
    if not isinstance(token, str) or not re.fullmatch(_TOKEN, token):
        return None
    if not (entry := record_or_none(_index(root, token), _IndexEntry)):
        return None
    run = Run(root / "runs" / entry.run, link=token)
    return run if share_token(run) == token else None


@per_fit
def for_readers(fit: Fit, outcomes: tuple[str, ...] = ()) -> Fit:
    """Without the columns outside the analysis, so that no page can show one by mistake.

    The further `outcomes` keep their labels, and lose their values too. So do the dates of the
    follow-up: only the time between them was analysed, and a date of death can identify a person.
    """
    roles, labels = fit.study.roles.without_other_labels(), fit.study.roles.labels
    roles = replace(
        roles, labels={**roles.labels, **{c: labels[c] for c in outcomes if c in labels}}
    )
    table = fit.table.loc[:, [str(name) in roles.columns for name in fit.table.columns]]
    table = _emptied(table, {*roles.time_columns} - {roles.duration, *roles.covariates})
    study = replace(fit.study, roles=roles)
    return same_numbers(fit, replace(fit, table=with_labels(table, {}), study=study))


def _emptied(table: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    """The columns stay, so that the report and the script still say how they were read."""
    record, table = record_of(table), table.copy(deep=False)
    for column in table.columns:
        if str(column) in names:
            table[column] = np.nan
    return with_record(table, record) if record else table


def _index(root: Path, token: str) -> Path:
    return root / "access" / f"{token}.json"
