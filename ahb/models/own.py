"""A user's scikit-learn regressor, fitted for each arm on a table that it can read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.compose import ColumnTransformer

from ahb.errors import InputError
from ahb.models.features import Feature
from ahb.models.frames import Frames
from ahb.models.single import Learner, Predictor
from ahb.tables.covariate import Covariate

_Form = Callable[[np.ndarray], Any]  # from rows coded as `Study.x` to what the model is given


def per_arm(
    regressor: Any, covariates: tuple[Covariate, ...], dtypes: Mapping[str, Any]
) -> Learner:
    """A fresh copy of the regressor for each arm. `dtypes` are the table's, in the user's order."""
    _check(regressor)
    picks_columns = any(isinstance(part, ColumnTransformer) for part in _parts(regressor))

    def refusal(error: Exception) -> InputError:
        return InputError(f"The model {type(regressor).__name__} failed on these data: {error}")

    def fit(
        features: Sequence[Feature], x: np.ndarray, t: np.ndarray, y: np.ndarray, seed: int
    ) -> Predictor:
        frames, seeded = Frames(covariates, dtypes, features), _seeded(regressor, seed)
        failures: list[Exception] = []
        # Nothing says which form a model takes, so each is tried until one serves.
        for form in _forms(frames, picks_columns):
            try:
                by_arm = [clone(seeded).fit(form(x[t == arm]), y[t == arm]) for arm in (0, 1)]
                # This fold may have no missing value where another has.
                _predicted(by_arm, form(frames.with_gaps(x[0])))
                break
            except Exception as error:
                failures.append(error)
        else:
            cause = failures[0 if picks_columns else -1]
            raise refusal(cause) from cause

        def predict(new: np.ndarray) -> np.ndarray:
            try:
                return _predicted(by_arm, form(new))
            except Exception as error:
                raise refusal(error) from error

        return predict

    return fit


def _check(regressor: Any) -> None:
    if isinstance(regressor, type) or not all(
        hasattr(regressor, method) for method in ("fit", "predict", "get_params")
    ):
        raise InputError(
            f"model must be a scikit-learn regressor, such as Ridge(), not {regressor!r}."
        )
    if hasattr(regressor, "__sklearn_tags__") and is_classifier(regressor):
        raise InputError(
            f"model must be a regressor, and {type(regressor).__name__} is a classifier. "
            "A regressor also serves a binary outcome."
        )


def _forms(frames: Frames, picks_columns: bool) -> list[_Form]:
    def unnamed(x: np.ndarray) -> np.ndarray:  # some libraries refuse names such as "a[1]"
        return frames.numeric(x).to_numpy()

    if picks_columns:
        return [frames.as_given, frames.filled, frames.numeric]
    if frames.passes_for_numbers:
        return [frames.numeric, frames.as_given, frames.filled, unnamed]
    return [frames.as_given, frames.filled, frames.numeric, unnamed]


def _predicted(by_arm: list[Any], rows: Any) -> np.ndarray:
    both = np.column_stack([each.predict(rows) for each in by_arm]).astype(float)
    if not np.isfinite(both).all():
        raise ValueError("it predicted missing or infinite values. Try another model.")
    return both


def _seeded(regressor: Any, seed: int) -> Any:
    """A copy in which all randomness that was left open follows the seed."""
    seeded = deepcopy(clone(regressor))  # a clone can share a part, such as a frozen estimator
    for part in _parts(seeded):
        if hasattr(part, "get_params"):
            if part.get_params(deep=False).get("random_state", seed) is None:
                part.set_params(random_state=seed)
        elif getattr(part, "random_state", seed) is None and getattr(part, "shuffle", True):
            part.random_state = seed  # a splitter, which has no `set_params`
    return seeded


def _parts(whole: Any) -> Iterator[Any]:
    """Everything in a model. `get_params` alone misses the estimators in a search's grid."""
    if isinstance(whole, type):
        return
    yield whole
    inner = whole.get_params(deep=False) if hasattr(whole, "get_params") else whole
    if isinstance(inner, dict | list | tuple):
        for part in inner.values() if isinstance(inner, dict) else inner:
            yield from _parts(part)
