"""`manifest.json`: all of a run that is not a table."""

import json
import re
import zipfile
from dataclasses import asdict, dataclass
from functools import cache

from pydantic import TypeAdapter, ValidationError

from ahb.effects.estimate import Effect
from ahb.findings import Finding, Severity
from ahb.fit.distance import Scale
from ahb.fit.fit import Provenance
from ahb.fit.relabelling import Relabelling
from ahb.roles import Roles
from ahb.settings import Settings
from ahb.storage.table import TableDescription
from ahb.study.study import RowCount
from ahb.tables.covariate import Covariate

FORMAT = 4
MANIFEST_MEMBER = "manifest.json"
# Some format 1 files hold only the texts of their findings. These are those texts, which must
# stay as they are here however the product's own are reworded.
_CODES_OF_STORED_TEXTS: tuple[tuple[str, str, Severity], ...] = (
    ("^The arms are not balanced: ", "balance.means", "caution"),
    (r"^[\d,]+ of [\d,]+ matched units have a chance", "overlap.outside", "problem"),
    ("^The estimate rests on the equivalent of ", "weights.effective_size", "problem"),
    ("^The lowest or highest value of ", "data.missing_code", "caution"),
    ("^The outcome can be worked out from ", "data.formula", "problem"),
    ("^At least ", "data.repeated_rows", "problem"),
    ("or make it the ID column.$", "data.id", "problem"),
    ("unless it was measured before treatment.$", "data.copy_of_outcome", "problem"),
    ("otherwise trim to the overlap.$", "data.separates_arms", "problem"),
    ("", "data.other", "problem"),
)


@dataclass(frozen=True)
class Manifest:
    format: int
    roles: Roles
    settings: Settings
    covariates: tuple[Covariate, ...]
    binary: bool
    left_out: tuple[RowCount, ...]
    scale: Scale
    steps: dict[str, Effect]
    warnings: tuple[str, ...]
    provenance: Provenance
    table: TableDescription
    findings: tuple[Finding, ...] | None = None  # those whose texts are `warnings`

    @property
    def effect(self) -> Effect:
        return self.steps["balanced" if self.settings.adjust else "boxes"]

    @property
    def stored(self) -> dict[str, object]:
        return asdict(self) | {
            "steps": {name: step.plain for name, step in self.steps.items()},
            "covariates": [covariate.stored for covariate in self.covariates],
        }

    @property
    def coded_findings(self) -> tuple[Finding, ...]:
        return tuple(map(_finding_of, self.warnings)) if self.findings is None else self.findings


class NewerFormatError(Exception):
    """Its argument is the file's format."""


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    """Keys that this version does not know are left for the version that does."""
    stored = json.loads(archive.read(MANIFEST_MEMBER))
    if stored["format"] > FORMAT:
        raise NewerFormatError(stored["format"])
    stored["settings"]["scheduler"] = None  # a file must not make a rerun call an address
    stored["settings"].setdefault("max_conditions", None)  # format 1 had no limit
    # Formats 1 and 2 had no clusters, and kept every row that lacked a covariate.
    stored["roles"].setdefault("cluster", None)
    stored["settings"].setdefault("incomplete", "keep")
    try:
        return _adapter().validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def predates_safeguards(archive: zipfile.ZipFile) -> bool:
    """Whether it was matched before there were `cluster` and `incomplete` to choose."""
    return "cluster" not in json.loads(archive.read(MANIFEST_MEMBER))["roles"]


def relabelled_manifest(content: bytes, words: Relabelling) -> bytes:
    """Every other key stays as it is, so an earlier format is still that format."""
    stored = json.loads(content)
    stored["roles"] |= {"labels": words["texts"], "outcome_unit": words["outcome_unit"]}
    return json.dumps(stored, indent=1).encode()


@cache
def _adapter() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def _finding_of(text: str) -> Finding:
    known = _CODES_OF_STORED_TEXTS
    return next(
        Finding(code, level, text) for pattern, code, level in known if re.search(pattern, text)
    )
