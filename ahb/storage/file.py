"""The `.ahb` file: a zip of one JSON manifest and some Parquet tables. See docs/format.md."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ahb.atomic import atomic_write
from ahb.boxes.box_set import BoxStatus
from ahb.effects.units import GROUP_COLUMNS, MATCH_COLUMNS
from ahb.errors import InputError
from ahb.fit.fit import Fit
from ahb.frozen import FrozenDict
from ahb.matching.closest import ClosestMatching
from ahb.matching.in_boxes import BoxMatching
from ahb.models.models import Predictions
from ahb.storage.annotations import Annotations, Covariates
from ahb.storage.boxes import pack_boxes, unpack_boxes
from ahb.storage.manifest import FORMAT, MANIFEST_MEMBER, Manifest, NewerFormatError, read_manifest
from ahb.storage.matches import pack_matches, unpack_matches
from ahb.storage.parquet import checked_member, read_member
from ahb.storage.table import pack_table, unpack_table
from ahb.study.estimand import ESTIMANDS
from ahb.study.follow_up import FollowUp
from ahb.study.outcome import Outcome
from ahb.study.study import Study
from ahb.tables.limits import LimitError, check_unpacked_size

ANNOTATIONS_MEMBER = "attachments.json"  # optional


def save_file(path: str | os.PathLike[str], fit: Fit, annotations: Annotations) -> None:
    study, boxes = fit.study, fit.boxes
    try:
        annotations_text = stored_text(annotations, len(study), lambda: study.covariates)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The result's annotations cannot be saved ({error}). Correct or remove that part."
        ) from error
    table, table_description = pack_table(fit.table)
    manifest = Manifest(
        format=FORMAT,
        roles=study.roles,
        settings=replace(fit.settings, scheduler=None),  # that belongs to the machine
        covariates=study.covariates,
        binary=study.outcome.binary,
        left_out=study.left_out,
        scale=fit.scale,
        steps=fit.steps,
        warnings=tuple(finding.text for finding in fit.findings),
        provenance=fit.provenance,
        table=table_description,
        findings=fit.findings,
    )
    row = np.arange(len(study))
    rows = {
        "position": study.positions,
        "t": study.t,
        "y": study.outcome.values,
        **asdict(fit.predictions),
        "box_weight": fit.in_boxes.weights,
        "balanced_weight": fit.balanced.weights,
        "trimmed": np.isin(row, fit.trimmed),
        "unmatched": np.isin(row, fit.unmatched),
        "no_box": np.isin(row, boxes.rows[boxes.status == BoxStatus.NO_BOX]),
        **{f"x{k}": values for k, values in enumerate(study.x.T)},
    }
    if study.clusters is not None:
        rows["cluster"] = study.clusters
    if study.outcome.sampling is not None:
        rows["sample_weight"] = study.outcome.sampling
    if follow_up := study.outcome.follow_up:
        rows |= {"duration": follow_up.durations, "event": follow_up.events}
        rows["censoring_ratio"] = follow_up.censoring_ratios
    frames = {
        "table": table,
        "rows": pd.DataFrame(rows),
        "units": fit.units.reset_index(names="row"),
        "boxes": pack_boxes(boxes.found, len(study.covariates)),
    }
    if fit.closest and isinstance(fit.balanced, ClosestMatching):
        frames["matches"] = pack_matches(fit.closest, fit.balanced)
    manifest_text = json.dumps(manifest.stored, indent=1)
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST_MEMBER, manifest_text, zipfile.ZIP_DEFLATED)
        for name, frame in frames.items():
            content = frame.to_parquet(index=False, compression="zstd")
            archive.writestr(f"{name}.parquet", checked_member(name, content))
        if annotations.stored:
            archive.writestr(ANNOTATIONS_MEMBER, annotations_text, zipfile.ZIP_DEFLATED)


def stored_text(annotations: Annotations, rows: int, covariates: Covariates) -> str:
    """Checked as it will be read, so that nothing is written that would not open."""
    text = json.dumps(annotations.stored, indent=1)
    Annotations.checked(json.loads(text), rows, covariates)
    return text


def stored_annotations(archive: zipfile.ZipFile) -> Any:
    """Not yet checked."""
    if ANNOTATIONS_MEMBER not in archive.namelist():
        return {}
    try:
        return json.loads(archive.read(ANNOTATIONS_MEMBER))
    except ValueError as error:
        raise ValueError(f"attachments: {error}") from error


@contextmanager
def opened(path: str | os.PathLike[str], name: str) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong while it is read becomes a refusal that calls it `name`."""
    if not Path(path).is_file():
        raise InputError(f'There is no file "{path}".')
    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()))
            yield archive
    except NewerFormatError as newer:
        raise InputError(
            f'"{name}" is in format {newer}, and this version of AHB reads up to format {FORMAT}. '
            "Upgrade AHB to open it."
        ) from None
    except LimitError as limit:
        raise LimitError(f'"{name}" is too large to open. {limit}') from None
    except Exception as error:  # on damaged bytes, zip and Parquet raise almost any type
        raise InputError(f'"{name}" is damaged, or is not an AHB result ({error}).') from error


def load_file(path: str | os.PathLike[str], name: str | None = None) -> tuple[Fit, Annotations]:
    with opened(path, name or Path(path).name) as archive:
        fit = _read_fit(archive, read_manifest(archive))
        stored, study = stored_annotations(archive), fit.study
        return fit, Annotations.checked(stored, len(study), lambda: study.covariates)


def _read_fit(archive: zipfile.ZipFile, manifest: Manifest) -> Fit:
    def frame(name: str) -> pd.DataFrame:
        return read_member(name, archive.read(f"{name}.parquet"))

    table, rows, units, boxes = map(frame, ("table", "rows", "units", "boxes"))
    has_matches = "matches" in manifest.steps

    def column(name: str, dtype: type = float) -> np.ndarray:
        return rows[name].to_numpy(dtype, copy=True)

    roles, scale = manifest.roles, manifest.scale
    clusters = None if roles.cluster is None else column("cluster", np.int64)
    sampling = None if roles.sample_weight is None else column("sample_weight")
    follow_up, positive = None, [] if sampling is None else [sampling]
    if roles.horizon is not None:
        ratios = column("censoring_ratio")
        follow_up = FollowUp(column("duration"), column("event", bool), roles.horizon, ratios)
        positive += [ratios, np.nextafter(follow_up.durations, 1)]
    study = Study(
        roles=roles,
        estimand=ESTIMANDS[manifest.settings.estimand],
        covariates=manifest.covariates,
        x=np.column_stack([column(f"x{k}") for k in range(len(manifest.covariates))]),
        t=column("t", bool),
        outcome=Outcome(
            roles.outcome,
            column("y"),
            roles.event,
            roles.outcome_unit,
            clusters,
            sampling,
            follow_up,
        ),
        positions=column("position", np.int64),
        left_out=manifest.left_out,
    )
    predictions = Predictions(column("f0"), column("f1"), column("logit"))
    units = units.set_index("row").rename_axis(None)[
        list(GROUP_COLUMNS + MATCH_COLUMNS * has_matches)
    ]
    numbers = (*asdict(predictions).values(), *asdict(scale).values(), manifest.effect.estimate)
    if not (
        np.isin(units.index, np.arange(len(study))).all()
        and sorted(roles.covariates) == sorted(study.names)
        and all(np.isfinite(values).all() for values in numbers)
        and scale.spread > 0
        and all((np.isfinite(values) & (values > 0)).all() for values in positive)
        and (clusters is None or 0 <= clusters.min() <= clusters.max() < len(table))
    ):
        raise ValueError("its parts do not agree")
    in_boxes = BoxMatching.of(study, unpack_boxes(study, boxes, units, rows), column("box_weight"))
    closest, balanced = (
        unpack_matches(study, frame("matches"))
        if has_matches
        else (None, in_boxes.reweighted(column("balanced_weight") - in_boxes.is_focal))
    )
    return Fit(
        table=unpack_table(table, manifest.table),
        study=study,
        settings=manifest.settings,
        predictions=predictions,
        models=None,
        scale=scale,
        in_boxes=in_boxes,
        closest=closest,
        balanced=balanced,
        steps=FrozenDict(manifest.steps),
        units=units,
        findings=manifest.coded_findings,
        provenance=manifest.provenance,
    )
