"""Fitting the models, and predictions for the study that no row's own outcome has entered."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import ThreadpoolController

from ahb.errors import InputError
from ahb.models import stack
from ahb.models.features import feature_matrix
from ahb.models.folds import FOLDS, assign_folds, at_most
from ahb.models.inputs import make_inputs
from ahb.models.learners import Candidates, fit_outcomes, fit_propensity
from ahb.models.models import Models, Predictions
from ahb.models.single import Learner, Predictor
from ahb.models.stack import TARGET, Pair, Stack, fit_stack, fold_pairs
from ahb.study.study import Study

FEWEST_TO_TRAIN = FOLDS  # per arm: one for each fold
_MOST_TO_TRAIN = 30_000  # per arm, before the folds are left out
_ROWS_PER_CHUNK = 20_000


def fit_models(
    study: Study,
    training: Study | None,
    outcomes: Learner | np.ndarray | None,
    seed: int,
    n_jobs: int,
    report: Callable[[float], None],
    known_logit: np.ndarray | None = None,
) -> tuple[Models, Predictions]:
    """Cross-fitted, or fitted on `training`.

    `outcomes` is a learner, ready-made predictions (rows by arm), or None for the stack.
    With a `known_logit`, no propensity is fitted, and the models give the base rate for it.
    """
    x, t, y = study.x, study.t, study.outcome.values
    folds = assign_folds(study, seed)
    if training is not None:
        x = np.vstack([x, training.x])
        t = np.append(t, training.t)
        y = np.append(y, training.outcome.values)
        folds = np.append(np.full(len(study), TARGET), assign_folds(training, seed))
    matrix, features = feature_matrix(study.covariates, x)
    if not features:
        raise InputError(
            "Every covariate has one value for all rows, so there is nothing to match on. "
            "Choose a covariate that varies."
        )
    inputs, inputs_of = make_inputs(matrix)
    trainable = folds != TARGET
    trainable[trainable] = at_most(t[trainable], _MOST_TO_TRAIN, seed)
    # Thinning one arm more than the other shifts the log odds by a known amount.
    kept_share = [trainable[(folds != TARGET) & (t == arm)].mean() for arm in (False, True)]
    size = int(trainable.sum())
    can_train = min(trainable[t].sum(), trainable[~t].sum()) >= FEWEST_TO_TRAIN

    def split(left_out: Pair | int) -> tuple[np.ndarray, np.ndarray]:
        new = np.isin(folds, left_out)
        return trainable & ~new, new

    def predicted(candidates: Candidates, new: np.ndarray) -> tuple[Candidates, np.ndarray]:
        chunks = np.array_split(np.flatnonzero(new), 1 + new.sum() // _ROWS_PER_CHUNK)
        return candidates, np.concatenate([candidates(inputs.take(rows)) for rows in chunks])

    def fit_logits(pair: Pair) -> tuple[Candidates, np.ndarray]:
        (train, new), shift = split(pair), np.log(kept_share[0] / kept_share[1])
        return predicted(fit_propensity(inputs.take(train), t[train], shift, seed, size), new)

    def fit_arms(pair: Pair) -> tuple[Candidates, np.ndarray]:
        train, new = split(pair)
        return predicted(fit_outcomes(inputs.take(train), t[train], y[train], seed, size), new)

    def fit_learner(learner: Learner, fold: int) -> tuple[Predictor, np.ndarray]:
        train, new = split(fold)
        predictor = learner(features, x[train], t[train], y[train], seed)
        return predictor, predictor(x[new])

    pairs = fold_pairs(folds) if can_train else []
    learner_folds = [TARGET] if training is not None else range(FOLDS)
    logit_pairs = pairs if known_logit is None else []
    fits: list[Callable[[], Any]] = [partial(fit_logits, pair) for pair in logit_pairs]
    if outcomes is None:
        fits += [partial(fit_arms, pair) for pair in pairs]
    elif callable(outcomes):
        fits += [partial(fit_learner, outcomes, fold) for fold in learner_folds]
    fitted = []
    for answer in _side_by_side(fits, n_jobs):
        fitted.append(answer)
        report(len(fitted) / len(fits))

    propensity: Stack | float = np.log(study.t.sum() / (~study.t).sum())
    logit = np.full(len(study), propensity) if known_logit is None else known_logit
    if logit_pairs:
        by_pair = dict(zip(pairs, fitted, strict=False))
        propensity, logit = fit_stack(folds, by_pair, partial(stack.blend_logits, t))
    fitted = fitted[len(logit_pairs) :]
    outcome_models: Stack | list[Predictor] | None = None
    if outcomes is None:
        by_pair = dict(zip(pairs, fitted, strict=True))
        outcome_models, both = fit_stack(folds, by_pair, partial(stack.blend_outcomes, t, y))
    elif callable(outcomes):
        outcome_models, both = [predictor for predictor, _ in fitted], np.empty((len(study), 2))
        for fold, (_, values) in zip(learner_folds, fitted, strict=True):
            both[folds[: len(study)] == fold] = values
        if not np.isfinite(both).all():
            raise InputError("The model predicted missing or infinite values. Try another model.")
    else:
        both = outcomes
    for arm in (0, 1) if outcome_models is not None else ():
        # The models borrow from the other arm. An arm without any event would get a risk near 0,
        # and the risk ratio would be that noise.
        if not np.ptp(seen := y[t == arm]):
            both[:, arm] = seen[0]
    are_risks = study.outcome.binary and outcome_models is not None
    models = Models(features, inputs_of, outcome_models, propensity, are_risks)
    return models, Predictions.bounded(both, logit, are_risks)


def _side_by_side(fits: Sequence[Callable[[], Any]], n_jobs: int) -> Iterator[Any]:
    """Each fit is on one thread, so that the number of workers changes no digit."""
    pools = ThreadpoolController()

    def on_one_thread(fit: Callable[[], Any]) -> Any:
        with pools.limit(limits=1, user_api="openmp"):  # OpenMP's limit is per thread
            return fit()

    # scikit-learn swaps the process's warning filters, and threads put back each other's copies.
    with pools.limit(limits=1, user_api="blas"), warnings.catch_warnings():
        run = Parallel(n_jobs, "threading", return_as="generator", batch_size=1)
        yield from run(delayed(on_one_thread)(fit) for fit in fits)
