"""The `.ahb` file: a zip of one JSON manifest and four Parquet tables. See docs/format.md."""

import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ahb.atomic import atomic_write
from ahb.effects.average import Averages, Effect
from ahb.errors import InputError
from ahb.fit.attachments import check_attachments
from ahb.fit.distance import Scale, study_grid
from ahb.fit.fit import Fit, Provenance
from ahb.fit.stored_boxes import pack_boxes, unpack_boxes
from ahb.fit.stored_table import pack_table, unpack_table
from ahb.fit.unit import UNIT_COLUMNS
from ahb.models.predict import Predictions
from ahb.settings import Settings
from ahb.tables.limits import check_unpacked_size
from ahb.tables.study import Covariate, Roles, RowCount, Study

FORMAT = 1
_ATTACHMENTS = "attachments.json"  # optional
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
    OSError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
)


def save_fit(fit: Fit, path: str | os.PathLike[str]) -> None:
    study, averages = fit.study, fit.averages
    attachments = _attachments_text(fit)
    table, table_description = pack_table(fit.table)
    manifest = {
        "format": FORMAT,
        "roles": asdict(study.roles),
        # A cluster's address belongs to the machine, and a file must not make a rerun call it.
        "settings": asdict(fit.settings) | {"scheduler": None},
        "covariates": [asdict(covariate) for covariate in study.covariates],
        "binary": study.binary,
        "left_out": [asdict(count) for count in study.left_out],
        "scale": asdict(fit.scale),
        "steps": {step: asdict(effect) for step, effect in averages.steps.items()},
        "warnings": fit.warnings,
        "provenance": asdict(fit.provenance),
        "table": table_description,
    }
    row = np.arange(len(study))
    rows = {
        "position": study.positions,
        "t": study.t,
        "y": study.y,
        **asdict(fit.predictions),
        "box_weight": averages.box_weights,
        "balanced_weight": averages.balanced_weights,
        "trimmed": np.isin(row, fit.trimmed),
        "unmatched": np.isin(row, fit.unmatched),
        **{f"x{k}": values for k, values in enumerate(study.x.T)},
    }
    frames = {
        "table": table,
        "rows": pd.DataFrame(rows),
        "units": fit.units.reset_index(names="row"),
        "boxes": pack_boxes(fit.grid, fit.boxes),
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=1), zipfile.ZIP_DEFLATED)
        for name, frame in frames.items():
            archive.writestr(f"{name}.parquet", frame.to_parquet(index=False, compression="zstd"))
        if fit.attachments:
            archive.writestr(_ATTACHMENTS, attachments, zipfile.ZIP_DEFLATED)


def _attachments_text(fit: Fit) -> str:
    """Checked as it will be read, so that no file is written that would not open."""
    try:
        text = json.dumps(fit.attachments, indent=1)
        check_attachments(json.loads(text), len(fit.study))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The result's attachments cannot be saved ({error}). Correct or remove that part."
        ) from error
    return text


def load_fit(path: str | os.PathLike[str], name: str | None = None) -> Fit:
    """`name` is what to call the file in a refusal, if not its own name."""
    name = name or Path(path).name
    if not Path(path).is_file():
        raise InputError(f'There is no file "{path}".')
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] <= FORMAT:
                return _read(archive, manifest)
    except _DAMAGE as error:
        raise InputError(f'"{name}" is damaged, or is not an AHB result ({error}).') from error
    raise InputError(
        f'"{name}" is in format {manifest["format"]}, and this version of AHB reads up to format '
        f"{FORMAT}. Upgrade AHB to open it."
    )


def _read(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Fit:
    table, rows, units, boxes = (
        pd.read_parquet(io.BytesIO(archive.read(f"{name}.parquet")))
        for name in ("table", "rows", "units", "boxes")
    )

    def column(name: str, dtype: type = float) -> np.ndarray:
        return rows[name].to_numpy(dtype, copy=True)

    covariates = tuple(_build(Covariate, entry) for entry in manifest["covariates"])
    study = Study(
        roles=_build(Roles, manifest["roles"]),
        covariates=covariates,
        x=np.column_stack([column(f"x{k}") for k in range(len(covariates))]),
        t=column("t", bool),
        y=column("y"),
        binary=manifest["binary"],
        positions=column("position", np.int64),
        left_out=tuple(_build(RowCount, entry) for entry in manifest["left_out"]),
    )
    grid = study_grid(study)
    steps = {step: _build(Effect, entry) for step, entry in manifest["steps"].items()}
    fit = Fit(
        table=unpack_table(table, manifest["table"]),
        study=study,
        settings=_build(Settings, manifest["settings"] | {"scheduler": None}),
        predictions=Predictions(column("f0"), column("f1"), column("logit")),
        scale=_build(Scale, manifest["scale"]),
        units=units.set_index("row").rename_axis(None)[list(UNIT_COLUMNS)],
        boxes=unpack_boxes(grid, boxes),
        averages=Averages(steps, column("box_weight"), column("balanced_weight")),
        trimmed=np.flatnonzero(rows["trimmed"]),
        unmatched=np.flatnonzero(rows["unmatched"]),
        warnings=tuple(manifest["warnings"]),
        provenance=_build(Provenance, manifest["provenance"]),
    )
    vars(fit)["grid"] = grid
    if _ATTACHMENTS in archive.namelist():
        try:
            attachments = json.loads(archive.read(_ATTACHMENTS))
        except ValueError as error:
            raise ValueError(f"attachments: {error}") from error
        check_attachments(attachments, len(study))
        fit.attachments.update(attachments)
    _check_agreement(fit)
    return fit


def _build(kind: Any, entry: dict[str, Any]) -> Any:
    """Keys that this version does not know are left for the version that does."""
    known = {field.name for field in fields(kind)}
    return kind(
        **{k: tuple(v) if isinstance(v, list) else v for k, v in entry.items() if k in known}
    )


def _check_agreement(fit: Fit) -> None:
    study, numbers = fit.study, [*asdict(fit.predictions).values(), *asdict(fit.scale).values()]
    if not (
        len(fit.boxes) == len(fit.units) > 0
        and fit.units.index.is_unique
        and np.isin(fit.focal, np.arange(len(study))).all()
        and np.isin(study.positions, np.arange(len(fit.table))).all()
        and sorted(study.roles.covariates) == sorted(study.names)
        and all(np.isfinite(values).all() for values in numbers)
        and fit.scale.spread > 0
        and np.isfinite(fit.effect.estimate)
    ):
        raise ValueError("its parts do not agree")
