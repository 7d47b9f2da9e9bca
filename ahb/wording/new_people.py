"""New people's effects, rules and closest past cases, under the user's own IDs and labels."""

import pandas as pd

from ahb.fit.fit import Fit
from ahb.prediction.predict import Scored
from ahb.prediction.support import Doubt
from ahb.study.estimand import ARM_NAMES, ARM_NOUNS
from ahb.wording.rule import worded_boxes
from ahb.wording.text import arm_label, column_label

OTHER_MODELS = (
    "The models that this run matched on are not at hand, so the default ones were fitted to its "
    "table. New people's effects can differ from those of like units in the run."
)
CLOSEST = {True: "closest_treated", False: "closest_control"}
_FIRST = ["cate", "low", "high"]


def prediction_table(fit: Fit, scored: Scored, index: pd.Index) -> pd.DataFrame:
    """A line for each new person. One who is `outside` has a `reason`, and no number or rule."""
    return with_case_ids(fit, scored_lines(fit, scored)).set_axis(index)


def with_case_ids(fit: Fit, lines: pd.DataFrame) -> pd.DataFrame:
    ids = fit.unit_ids.tolist()
    return lines.assign(
        **{
            name: [tuple(ids[row] for row in rows) for rows in lines[name]]
            for name in CLOSEST.values()
        }
    )


def scored_lines(fit: Fit, scored: Scored) -> pd.DataFrame:
    """The same under positions in the list, with the closest cases as rows of the study."""
    everyone, effects = range(len(scored.x)), scored.effects
    boxes = worded_boxes(fit.study, scored.boxes, scored.points, scored.x[scored.units])
    rules = dict(zip(scored.units.tolist(), map(str, boxes), strict=True))
    texts = {doubt: doubt_text(fit, doubt) for doubt in set(scored.doubts.values())}
    words = {
        "outside": [unit in scored.doubts for unit in everyone],
        "rule": [rules.get(unit, "") for unit in everyone],
        "reason": [
            texts[scored.doubts[unit]] if unit in scored.doubts else "" for unit in everyone
        ],
    }
    for arm, name in CLOSEST.items():
        rows = dict(zip(scored.units.tolist(), scored.cases[arm].rows.tolist(), strict=True))
        words[name] = [[row for row in rows.get(u, ()) if row >= 0] for u in everyone]
    counts = dict.fromkeys(("n_treated", "n_control"), "Int64")
    numbers = effects.astype(counts).reindex(everyone)
    parts = numbers[_FIRST], pd.DataFrame(words), numbers.drop(columns=_FIRST)
    return pd.concat(parts, axis="columns")


def doubt_text(fit: Fit, doubt: Doubt) -> str:
    """It names no value of the study's."""
    name = "" if doubt.covariate is None else column_label(fit, fit.study.names[doubt.covariate])
    arm = bool(doubt.arm)
    is_named = fit.study.arm_name(arm) != ARM_NAMES[arm]
    people = f'the group "{arm_label(fit, arm)}"' if is_named else f"the {ARM_NOUNS[arm]}"
    return {
        "level": f"Nobody in the study had this value of {name}.",
        "missing": f"The value of {name} is missing, and nobody in the study lacked it.",
        "below": f"The value of {name} is below anyone's in the study.",
        "above": f"The value of {name} is above anyone's in the study.",
        "combination": "Nobody in the study had these values together.",
        "arm": f"Almost nobody like this was among {people}.",
        "far": f"Even the closest case among {people} is very different.",
        "noisy": "Few people in the study were like this, and their outcomes varied too widely.",
        "limits": f"Within the run's limits on matching, too few among {people} are like this.",
    }[doubt.code]
