"""Where the predictions come from: which rows train the models, and which model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ahb.errors import InputError
from ahb.models.folds import held_out
from ahb.models.own import per_arm
from ahb.models.single import Learner, bart
from ahb.settings import Settings
from ahb.study.encoding import encode_like
from ahb.study.study import Study
from ahb.tables.names import column_named


def split_training(
    study: Study, training: pd.DataFrame | None, settings: Settings
) -> tuple[Study, Study | None]:
    """The rows to match, and the rows that only train the models (None to cross-fit)."""
    if training is not None:
        if settings.holdout:
            raise InputError("A training table and a holdout do the same job. Give only one.")
        return study, encode_like(study, training)
    if not settings.holdout:
        return study, None
    held = held_out(study, settings.holdout, settings.seed)
    return study.without(held, "held out"), study.without(~held, "matched")


def outcome_source(
    table: pd.DataFrame,
    study: Study,
    model: Any,
    predictions: Sequence[Any] | None,
    training: pd.DataFrame | None,
    settings: Settings,
) -> tuple[Learner | np.ndarray | None, str]:
    """What `fit_models` takes as its outcomes, and its name."""
    chosen = {
        "predictions": predictions is not None,
        "model": model is not None,
        "outcome_model": settings.outcome_model != "stack",
    }
    given = [name for name, is_given in chosen.items() if is_given]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} each say how to predict outcomes. Give only one.")
    if predictions is not None:
        if training is not None:
            raise InputError("Ready-made predictions need no training table. Give only one.")
        return _supplied(table, study, predictions), "supplied"
    if model is not None:
        dtypes = {name: column_named(table, name).dtype for name in study.roles.covariates}
        return per_arm(model, study.covariates, dtypes), type(model).__name__
    return (bart() if settings.outcome_model == "bart" else None), settings.outcome_model


def _supplied(table: pd.DataFrame, study: Study, predictions: Sequence[Any]) -> np.ndarray:
    if not isinstance(predictions, tuple | list | np.ndarray) or len(predictions) != 2:
        raise InputError("predictions must be a pair (f0, f1), each with one value per row.")
    both = np.empty((len(study), 2))
    for arm, values in enumerate(predictions):
        try:
            numbers = np.asarray(values, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"The predictions f{arm} must be numbers: {error}.") from error
        if numbers.shape != (len(table),):
            raise InputError(
                f"The predictions f{arm} have shape {numbers.shape}, and the table has "
                f"{len(table):,} rows. Give one value per row."
            )
        both[:, arm] = numbers[study.positions]
        unusable = study.positions[~np.isfinite(both[:, arm])]
        if len(unusable):
            raise InputError(
                f"The predictions f{arm} are missing or infinite in {len(unusable):,} of the rows "
                f"analysed, first in row {table.index[unusable.min()]}."
            )
    return both


def in_table_order(table: Any, predictions: Sequence[Any] | None) -> Sequence[Any] | None:
    """Line up predictions that come as Series with the table's index."""
    if not isinstance(table, pd.DataFrame) or not isinstance(predictions, tuple | list):
        return predictions
    aligned = []
    for values in predictions:
        if isinstance(values, pd.Series) and not values.index.equals(table.index):
            if not values.index.is_unique or not table.index.isin(values.index).all():
                raise InputError(
                    "The predictions' index does not match the table's. Index them like the "
                    "table, or pass plain arrays in the table's row order."
                )
            values = values.reindex(table.index)
        aligned.append(values)
    return aligned
