"""The methods paragraph, from the settings and the provenance that a fit really has."""

import numpy as np

from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.models.fitting import FEWEST_TO_TRAIN
from ahb.models.folds import FOLDS
from ahb.settings import DEFAULT_MAX_NODES, DEFAULT_MILP_SOLVER, DEFAULT_TIME_LIMIT
from ahb.wording.sentences import outcome_phrase, proof_sentence, row_counts, treatment_phrase
from ahb.wording.text import column_label, column_list

CITATION = (
    "Morucci, Orlandi, Roy, Rudin and Volfovsky (2020). Adaptive Hyper-box Matching for "
    "Interpretable Individualized Treatment Effect Estimation. Conference on Uncertainty in "
    "Artificial Intelligence (UAI 2020)."
)
_MODELS = {
    "stack": "a stack of additive models and boosted trees",
    "bart": "Bayesian additive regression trees (BART)",
}


def methods_paragraph(fit: Fit) -> str:
    parts = (_question, _covariates, _models, _boxes, _limits, _solver, _average, _software)
    return " ".join(filter(None, (part(fit) for part in parts)))


def _question(fit: Fit) -> str:
    outcome, covariates = outcome_phrase(fit), column_list(fit, fit.study.roles.covariates)
    # With units trimmed or unmatched, the effect is no longer the estimand that was asked for.
    estimand = "" if len(fit.focal) < fit.wanted else f" ({fit.settings.estimand})"
    return (
        f"We estimated the average effect of {treatment_phrase(fit)} on {outcome} among "
        f"{fit.population}{estimand} by Adaptive Hyper-Box matching (Morucci et al., 2020) on "
        f"{covariates}. There were {row_counts(fit)}"
    )


def _covariates(fit: Fit) -> str:
    def columns(code: str) -> str:
        return column_list(
            fit, (name for each in fit.findings if each.code == code for name in each.columns)
        )

    sentences = []
    if codes := columns("data.codes"):
        sentences.append(f"Whole-number codes ({codes}) were treated as categories.")
    if lacking := columns("data.incomplete"):
        sentences.append(f"Rows that lacked a confounder ({lacking}) were left out.")
    if np.isnan(fit.study.x).any():
        which = "Other rows" if lacking else "Rows"
        sentences.append(
            f"{which} with a missing covariate were kept, and each box takes or leaves them."
        )
    return " ".join(sentences)


def _models(fit: Fit) -> str:
    source, t = fit.provenance.outcome_model, fit.study.t
    training = {
        "holdout": f"trained on a random {100 * fit.settings.holdout:g}% of each arm, which was "
        "held out of the matching",
        "separate table": "trained on a separate table",
    }.get(fit.provenance.training, f"cross-fitted in {FOLDS} folds")
    if source != "supplied":
        model = _MODELS.get(source, f"the analyst's own model ({source}), one for each arm")
        return (
            f"Outcomes with and without treatment were predicted by {model}. This and a "
            f"propensity model were {training}."
        )
    propensity = f"a propensity model was {training}"
    if fit.provenance.training == "cross-fitted" and min(t.sum(), (~t).sum()) < FEWEST_TO_TRAIN:
        propensity = "there were too few rows for a propensity model"
    return f"The analyst supplied the predicted outcomes with and without treatment; {propensity}."


def _boxes(fit: Fit) -> str:
    settings, gamma = fit.settings, gamma_rule(fit.scale, fit.settings).fixed
    distance = "Distance was measured on the two predicted outcomes alone"
    if settings.propensity_weight:
        distance = (
            "Distance was measured on the two predicted outcomes and the propensity's logit "
            f"(weight {settings.propensity_weight:g})"
        )
    tolerance = "chosen for each unit by its estimated error"
    if settings.gamma is not None:
        tolerance = f"fixed at {gamma:g}"
    elif settings.relative_gamma is not None:
        tolerance = (
            f"fixed at {settings.relative_gamma:.3g} times the predictions' standard deviation "
            f"({gamma:g})"
        )
    most = settings.max_conditions
    short = f" and restricting at most {most:,} of the covariates" if most else ""
    return (
        "Each unit was given a box of covariate values around it, holding at least "
        f"{settings.min_matches:,} of the other arm{short}. {distance}, and the tolerance gamma "
        f"was {tolerance}."
    )


def _limits(fit: Fit) -> str:
    settings, sentences = fit.settings, []
    if settings.exact_on:
        sentences.append(f"Matching was exact on {column_list(fit, settings.exact_on)}.")
    for name, width in (settings.max_width or {}).items():
        days = " days" * (fit.study.covariate(name).kind == "date")
        sentences.append(f"Boxes were at most {width:g}{days} wide on {column_label(fit, name)}.")
    if without := len(fit.unmatched) - len(fit.undecided):
        sentences.append(f"Units left out for want of such a box: {without:,}.")
    if undecided := len(fit.undecided):
        sentences.append(f"Units left out with no box found and none ruled out: {undecided:,}.")
    if settings.trim:
        sentences.append(
            f"Units with a propensity outside the other arm's range ({len(fit.trimmed):,}) were "
            "trimmed."
        )
    return " ".join(sentences)


def _solver(fit: Fit) -> str:
    settings = fit.settings
    nodes = f"up to {settings.max_nodes or DEFAULT_MAX_NODES:,} nodes per unit"
    how = {
        "fast": "local search",
        "auto": f"local search, then branch and bound where that paid ({nodes})",
        "exact": f"branch and bound ({nodes})",
        "milp": f"integer programming ({settings.milp_solver or DEFAULT_MILP_SOLVER}, up to "
        f"{settings.time_limit or DEFAULT_TIME_LIMIT:g} seconds per unit)",
    }[settings.solver]
    return f"Boxes were found by {how}; {proof_sentence(fit)}"


def _average(fit: Fit) -> str:
    matches = "A unit's matches were all units of the other arm in its box."
    if fit.settings.adjust and fit.has_matches:
        matches = (
            f"A unit's matches were the {fit.settings.n_matches:,} closest units of the other arm "
            "in its box, ties included, and closer ones weighed more."
        )
    estimate = (
        "The estimate is the mean difference between each unit's outcome and its matches' mean, "
        "with no further adjustment."
    )
    if fit.settings.adjust:
        estimate = (
            "The matches' weights were then tilted toward equal means of the covariates, the "
            "predictions and the leading confounders' interactions, and the mean difference from "
            "the matches was corrected by the outcome predictions for the gaps that remained."
        )
    interval = "The 95% interval allows for matches that serve several units"
    if fit.study.clusters is not None:
        interval += ", and is cluster-robust with degrees of freedom from the clusters"
    if fit.effect.ratio_low is not None:
        interval += "; it combines the two risks' Wilson intervals by Newcombe's method"
    return f"{matches} {estimate} {interval}."


def _software(fit: Fit) -> str:
    version = fit.provenance.versions.get("ahb", "of unknown version")
    return f"The software was AHB {version}, with seed {fit.settings.seed}."
