"""One new person in words: the expected effect, the sum behind it, and the closest past cases."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ahb.diagnostics.differing import LARGEST_SIMILAR_GAP, differing_from
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Better, HeterogeneityRecord, effects_differ
from ahb.wording.better import is_harm
from ahb.wording.counting import counting_note
from ahb.wording.heterogeneity import difference_text
from ahb.wording.matches import SumLine, covariate_order
from ahb.wording.new_people import CLOSEST
from ahb.wording.sampling import weighted_by
from ahb.wording.sentences import outcome_phrase, outcome_text, treatment_phrase
from ahb.wording.story import Sentence
from ahb.wording.text import column_label, isolated, level_text

NO_NUMBER = (
    "So the study gives no number for this person. That says nothing for or against them: "
    "decide by other means."
)
EXAMPLES_ONLY = (
    "The closest past cases in that group are only examples. The number comes from the whole "
    "group, not from these few."
)
MARKS = (
    f"* marks another level, a number over {LARGEST_SIMILAR_GAP} standard deviations from this "
    "person's, or a value missing on one side."
)


class CaseLine(NamedTuple):
    row: int
    outcome: str
    values: list[str]
    differs: np.ndarray


@dataclass(frozen=True, eq=False)
class NewPerson:
    fit: Fit
    x: np.ndarray  # as a row of `Study.x`
    line: Mapping[Any, Any]  # of `scored_lines`
    failed: str = ""  # see `failed_text`

    @property
    def outside(self) -> bool:
        return bool(self.line["outside"])

    def caution(self, found: HeterogeneityRecord | None, better: Better | None) -> str:
        if self.outside or found is None or effects_differ(found):
            return self.failed
        effect, show = self.fit.effect, self.fit.amounts
        return (
            f"{self.failed} {difference_text(self.fit, found)} That average is "
            f"{show(effect.estimate, signed=True)} "
            f"(95% interval {show.interval(effect.low, effect.high)})."
            f"{_verdict(effect.estimate, effect.low, effect.high, better)}"
        ).strip()

    def sentence(self, better: Better | None) -> Sentence:
        """It says benefit or harm only once the user has said which way is better."""
        fit, show = self.fit, self.fit.amounts
        cate, low, high = (self.line[name] for name in ("cate", "low", "high"))
        verdict = _verdict(cate, low, high, better)
        null = ", which includes no effect" * bool(low <= 0 <= high)
        return Sentence(
            f"For people like this, the expected effect of {treatment_phrase(fit)} on "
            f"{outcome_phrase(fit, 'chance')} is ",
            show(cate, signed=True),
            f" (95% interval {show.interval(low, high)}{null}).{verdict}",
        )

    def source(self) -> str:
        line = self.line
        return (
            f"The number comes from all {line['n_treated'] + line['n_control']:,} past cases who "
            f"meet this rule, {line['n_treated']:,} treated and {line['n_control']:,} not:"
        )

    def rule_lines(self) -> list[str]:
        """A condition to a line. An "and" inside a label or a level starts none."""
        names = (
            text
            for each in self.fit.study.covariates
            for text in (each.label, *map(level_text, each.levels))
            if "and" in text
        )
        whole = "".join(f"{re.escape(text)}|" for text in sorted(names, key=len, reverse=True))
        return re.findall(f"(?s)(?: and |^)(?:{whole}(?! and ).)+", self.line["rule"])

    def sum(self) -> list[SumLine]:
        """Exact as written: the correction takes up the rounding, or else the controls' mean."""
        fit, line, show = self.fit, self.line, self.fit.amounts
        treated, control = line["mean_y_treated"], line["mean_y_control"]
        unclipped, mean = (
            line["cate"] - line["clipping"],
            "Weighted mean" if weighted_by(fit) else "Mean",
        )
        if not fit.settings.adjust:
            control = show.remainder(treated, unclipped)
        lines = [
            (
                f"{mean} outcome of the {line['n_treated']:,} treated",
                "",
                fit.outcome_amounts(treated),
                "",
            ),
            (
                f"{mean} outcome of the {line['n_control']:,} not treated",
                "−",
                fit.outcome_amounts(control),
                "",
            ),
        ]
        if fit.settings.adjust:
            correction = show(show.remainder(unclipped, treated, -control))
            lines.append(
                ("Correction for how they still differ from this person", "+", correction, "")
            )
        if line["clipping"]:
            clipping = show(show.remainder(line["cate"], unclipped))
            lines.append(("Clipping to between −100 and 100 points", "+", clipping, ""))
        return [*lines, ("Expected effect", "=", show(line["cate"]), "total")]

    def sum_note(self) -> str:
        corrected = "The correction is from the run's models of the outcome."
        return f"{corrected * self.fit.settings.adjust} {counting_note(self.fit)}".strip()

    def titles(self) -> list[str]:
        """The outcome, and the covariates that matter most first."""
        names = [
            self.fit.outcome.name,
            *(self.fit.study.names[k] for k in covariate_order(self.fit)),
        ]
        return [column_label(self.fit, name) for name in names]

    def values(self) -> list[str]:
        return self._texts(self.x)

    def cases(self) -> list[CaseLine]:
        fit, order = self.fit, covariate_order(self.fit)
        return [
            CaseLine(
                int(row),
                outcome_text(fit, row),
                self._texts(fit.study.x[row]),
                differing_from(fit, self.x, row)[order],
            )
            for name in CLOSEST.values()
            for row in self.line[name]
        ]

    def _texts(self, x: np.ndarray) -> list[str]:
        covariates = self.fit.study.covariates
        return [isolated(covariates[k].text(x[k])) for k in covariate_order(self.fit)]


def _verdict(effect: float, low: float, high: float, better: Better | None) -> str:
    if not (better and effect):
        return ""
    what = "a harm" if is_harm(effect, better) else "a benefit"
    if low <= 0 <= high:
        return f" That points to {what}, but it could be chance."
    return f" That would be {what}."
