"""What a run refuses before it fits anything."""

from ahb.boxes.solve import check_solver
from ahb.errors import InputError
from ahb.fit.distance import max_widths
from ahb.models.fitting import FEWEST_TO_TRAIN
from ahb.models.single import require_bart
from ahb.settings import Settings
from ahb.study.checks import check_study
from ahb.study.estimand import ARM_NOUNS
from ahb.study.study import Study

FEWEST_FOR_A_VARIANCE = 2


def check_run(study: Study, training: Study | None, settings: Settings, fewest: int) -> None:
    """`study` has the rows to match. `fewest` of each arm are needed if they also train."""
    if training is not None:
        _check_training(training, settings)
        fewest = FEWEST_FOR_A_VARIANCE
    if settings.holdout:
        _check_rest(study, settings)
    check_study(study, fewest_per_arm=fewest)
    for arm in reversed(study.estimand.match_arms):
        if (count := (study.t == arm).sum()) < settings.min_matches:
            held = bool(settings.holdout)
            raise InputError(
                f"Each box needs {settings.min_matches:,} {ARM_NOUNS[arm]}, and there are only "
                f"{count:,}{' outside the holdout' * held}. "
                f"Lower `min_matches`{' or `holdout`' * held}."
            )
    max_widths(study, settings)
    check_installed(settings)


def check_installed(settings: Settings) -> None:
    check_solver(settings)
    if settings.outcome_model == "bart":
        require_bart()


def _check_training(training: Study, settings: Settings) -> None:
    if min(training.t.sum(), (~training.t).sum()) >= FEWEST_TO_TRAIN:
        return
    way_out = "Train on more rows, or use cross-fitting."
    if settings.holdout:
        way_out = "Raise `holdout`, or set it to 0, so that every row both trains and is matched."
        if training.clusters is not None:
            way_out = f"A holdout takes whole clusters, and too few make up its share. {way_out}"
    raise InputError(
        f"The models would be trained on {_arms(training)}, and need {FEWEST_TO_TRAIN} of each. "
        f"{way_out}"
    )


def _check_rest(study: Study, settings: Settings) -> None:
    """The whole study has passed this check, so only the holdout can fail it."""
    try:
        check_study(study, fewest_per_arm=FEWEST_FOR_A_VARIANCE)
    except InputError:
        raise InputError(
            f"A holdout of {settings.holdout:g} leaves {_arms(study)}, which are too few or too "
            "unlike to match. Lower `holdout`, or set it to 0 to match every row."
        ) from None


def _arms(study: Study) -> str:
    return f"{study.t.sum():,} treated and {(~study.t).sum():,} controls"
