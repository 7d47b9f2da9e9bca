"""The methods paragraph, from the settings and the provenance that a fit really has."""

from collections import Counter

import numpy as np

from ahb.fit.distance import gamma_rule
from ahb.fit.fit import Fit
from ahb.models.fitting import FEWEST_TO_TRAIN
from ahb.models.folds import FOLDS
from ahb.pool import either, members
from ahb.report.for_whom_methods import for_whom_methods
from ahb.report.outcome_methods import further_methods, time_methods
from ahb.settings import DEFAULT_MAX_NODES, DEFAULT_MILP_SOLVER, DEFAULT_TIME_LIMIT
from ahb.storage.annotations import Annotations
from ahb.study.encoding import OTHER_LEVEL
from ahb.study.estimand import ARM_NOUNS
from ahb.study.sampling import ZERO_WEIGHT
from ahb.tables.reading.notes import counted
from ahb.wording.sentences import clusters_phrase, outcome_phrase, proof_sentence, treatment_phrase
from ahb.wording.text import column_label, column_list, group_label

CITATION = (
    "Morucci, Orlandi, Roy, Rudin and Volfovsky (2020). Adaptive Hyper-box Matching for "
    "Interpretable Individualized Treatment Effect Estimation. Conference on Uncertainty in "
    "Artificial Intelligence (UAI 2020)."
)
_MODELS = {
    "stack": "a stack of additive models and boosted trees",
    "bart": "Bayesian additive regression trees (BART)",
}
_REASONS = {
    "missing treatment": "with no treatment recorded",
    OTHER_LEVEL: "with another level of the treatment",
    "missing outcome": "with no outcome recorded",
    ZERO_WEIGHT: "with a sampling weight of 0",
    "missing confounder": "that lacked a confounder",
    "held out": "held out to train the models",
}
_MOST_NAMED = 12


def methods_paragraph(fit: Fit, annotations: Annotations | None = None) -> str:
    """Blank lines part the study, the matching, a time to an event, subgroups, and the rest."""
    annotations = annotations or Annotations()
    passages = (
        [part(fit) for part in (_question, _pools, _rows, _covariates, _sampling)],
        [part(fit) for part in (_models, _boxes, _limits, _solver, _average)],
        time_methods(fit),
        list(for_whom_methods(fit, annotations)),
        [
            *further_methods(fit, annotations.outcomes),
            _checks(fit, annotations),
            _software(fit, annotations),
        ],
    )
    texts = (" ".join(filter(None, sentences)).replace("\n", " ") for sentences in passages)
    return "\n\n".join(filter(None, texts))


def _question(fit: Fit) -> str:
    count = len(fit.study.roles.covariates)
    covariates = "covariate" if count == 1 else f"{count:,} covariates"
    # With units trimmed or unmatched, the effect is no longer the estimand that was asked for.
    estimand = "" if len(fit.focal) < fit.wanted else f" ({fit.settings.estimand})"
    return (
        f"We estimated the average effect of {treatment_phrase(fit)} on {outcome_phrase(fit)} "
        f"among {fit.population}{estimand} by Adaptive Hyper-Box matching (Morucci et al., 2020) "
        f"on the {covariates} in Table 1."
    )


def _pools(fit: Fit) -> str:
    roles, sentences = fit.study.roles, []
    for arm in (True, False):
        if len(levels := members(roles.arm(arm))) > 1:
            names = either(
                (group_label(fit, roles.treatment, each) for each in levels), _MOST_NAMED
            )
            sentences.append(
                f"The {ARM_NOUNS[arm]} pool {len(levels):,} levels of "
                f"{column_label(fit, roles.treatment)}: {names}."
            )
    return " ".join(sentences)


def _rows(fit: Fit) -> str:
    read, *left_out, analysed = fit.flow
    text = f"analysed {analysed.treated:,} treated and {analysed.control:,} controls"
    text += f" in {clusters}" if (clusters := clusters_phrase(fit.study)) else ""
    if not left_out:
        return f"We {text}."
    reasons = "; ".join(f"{c.total:,} {_REASONS.get(c.stage, c.stage)}" for c in left_out)
    return f"Of {read.total:,} rows, we {text}, and left out the rest ({reasons})."


def _sampling(fit: Fit) -> str:
    if (column := fit.study.roles.sample_weight) is None:
        return ""
    return (
        f"Sampling weights ({column_label(fit, column)}) weighted the units in every mean, and "
        "entered the matches' weights, the balance and the intervals. The outcome and propensity "
        "models were unweighted. Strata and finite-population corrections were not used."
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
            f"{which} with a missing covariate were kept, with missing as a value of its own."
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


def _checks(fit: Fit, annotations: Annotations) -> str:
    e_values = ", and computed E-values" * (fit.effect.risk_ratio is not None)
    sentences = [
        "We checked balance (standardised mean differences and variance ratios), overlap of the "
        "propensity, and the effective sample size. We bounded the bias from an unmeasured "
        f"confounder, with the measured covariates as benchmarks{e_values}."
    ]
    if placebos := column_list(fit, (each["outcome"] for each in annotations.placebos)):
        sentences.append(f"As a placebo test, the analysis was repeated on {placebos}.")
    if annotations.stability:
        kinds: Counter[str] = Counter(run["kind"] for run in annotations.stability["runs"])
        names = {"seed": "other seed", "gamma": "other value"}
        reruns = [
            counted(kinds[kind], name) + " of gamma" * (kind == "gamma")
            for kind, name in names.items()
            if kinds[kind]
        ]
        sentences += [f"The match was repeated with {' and '.join(reruns)}."] * bool(reruns)
    others = (each for each in annotations.comparison or () if each["skipped"] is None)
    if labels := "; ".join(each["label"] for each in others if each["method"] != "ahb"):
        sentences.append(f"The estimate was compared with other methods' ({labels}).")
    return " ".join(sentences)


def _software(fit: Fit, annotations: Annotations) -> str:
    version = fit.provenance.versions.get("ahb", "of unknown version")
    timed = fit.outcome.follow_up or any(each["rmst"] for each in annotations.outcomes)
    curves = ", and statsmodels for the curves and hazard ratios" * bool(timed)
    return f"The software was AHB {version}, with seed {fit.settings.seed}{curves}."
