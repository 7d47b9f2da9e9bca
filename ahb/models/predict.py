"""Both predicted outcomes and the propensity for each row of a study."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ahb.errors import InputError
from ahb.models.features import feature_matrix
from ahb.models.folds import FOLDS, assign_folds, at_most
from ahb.models.inputs import make_inputs
from ahb.models.learners import Candidates, fit_outcomes, fit_propensity
from ahb.models.single import Model
from ahb.models.stack import TARGET, Pair, blend_logits, blend_outcomes, fold_pairs, stacked
from ahb.models.threads import run_fits
from ahb.tables.study import Study

FEWEST_TO_TRAIN = FOLDS  # per arm: one for each fold
_MOST_TO_TRAIN = 30_000  # per arm, before the folds are left out
_ROWS_PER_CHUNK = 20_000
_LARGEST_LOGIT = np.log(999)  # keeps the propensity within 0.001 and 0.999


@dataclass(frozen=True)
class Predictions:
    f0: np.ndarray
    f1: np.ndarray
    logit: np.ndarray

    def residuals(self, study: Study) -> np.ndarray:
        return study.y - np.where(study.t, self.f1, self.f0)


def predict(
    study: Study,
    training: Study | None,
    outcomes: Model | np.ndarray | None,
    seed: int,
    n_jobs: int,
    report: Callable[[float], None],
) -> Predictions:
    """Cross-fitted, or fitted on `training`.

    `outcomes` is a model, ready-made predictions (rows by arm), or None for the stack.
    """
    x, t, y = study.x, study.t, study.y
    folds = assign_folds(t, seed)
    if training is not None:
        x, t, y = np.vstack([x, training.x]), np.append(t, training.t), np.append(y, training.y)
        folds = np.append(np.full(len(study), TARGET), assign_folds(training.t, seed))
    features, _ = feature_matrix(study.covariates, x)
    if not features.shape[1]:
        raise InputError(
            "Every covariate has one value for all rows, so there is nothing to match on. "
            "Choose a covariate that varies."
        )
    inputs = make_inputs(features)
    trainable = folds != TARGET
    trainable[trainable] = at_most(t[trainable], _MOST_TO_TRAIN, seed)
    # Thinning one arm more than the other shifts the log odds by a known amount.
    kept_share = [trainable[(folds != TARGET) & (t == arm)].mean() for arm in (False, True)]
    size = int(trainable.sum())
    can_train = min(trainable[t].sum(), trainable[~t].sum()) >= FEWEST_TO_TRAIN

    def split(left_out: Pair | int) -> tuple[np.ndarray, np.ndarray]:
        new = np.isin(folds, left_out)
        return trainable & ~new, new

    def in_chunks(candidates: Candidates, new: np.ndarray) -> np.ndarray:
        chunks = np.array_split(np.flatnonzero(new), 1 + new.sum() // _ROWS_PER_CHUNK)
        return np.concatenate([candidates(inputs.take(rows)) for rows in chunks])

    def fit_logits(pair: Pair) -> np.ndarray:
        train, new = split(pair)
        logits = in_chunks(fit_propensity(inputs.take(train), t[train], seed, size), new)
        return np.clip(logits + np.log(kept_share[0] / kept_share[1]), -10, 10)

    def fit_stack(pair: Pair) -> np.ndarray:
        train, new = split(pair)
        return in_chunks(fit_outcomes(inputs.take(train), t[train], y[train], seed, size), new)

    def fit_model(model: Model, fold: int) -> np.ndarray:
        train, new = split(fold)
        return model(features[train], t[train], y[train], features[new], seed)

    pairs = fold_pairs(folds) if can_train else []
    model_folds = [TARGET] if training is not None else range(FOLDS)
    fits = [partial(fit_logits, pair) for pair in pairs]
    if outcomes is None:
        fits += [partial(fit_stack, pair) for pair in pairs]
    elif callable(outcomes):
        fits += [partial(fit_model, outcomes, fold) for fold in model_folds]
    answers = []
    for answer in run_fits(fits, n_jobs):
        answers.append(answer)
        report(len(answers) / len(fits))

    logit = np.full(len(study), np.log(study.t.sum() / (~study.t).sum()))
    if pairs:
        logit = stacked(folds, dict(zip(pairs, answers, strict=False)), blend_logits(t))
    answers = answers[len(pairs) :]
    if outcomes is None:
        both = stacked(folds, dict(zip(pairs, answers, strict=True)), blend_outcomes(t, y))
    elif callable(outcomes):
        both = np.empty((len(study), 2))
        for fold, answer in zip(model_folds, answers, strict=True):
            both[folds[: len(study)] == fold] = answer
        if not np.isfinite(both).all():
            raise InputError("The model predicted missing or infinite values. Try another model.")
    else:
        both = outcomes
    if study.binary and not isinstance(outcomes, np.ndarray):
        both = np.clip(both, 0, 1)
    return Predictions(
        both[:, 0].copy(), both[:, 1].copy(), np.clip(logit, -_LARGEST_LOGIT, _LARGEST_LOGIT)
    )
