"""A segment in plain words, such as "Income over 48,000 and no pension plan"."""

import re
from collections.abc import Sequence

import numpy as np

from ahb.edges import exact_text, value_texts
from ahb.fit.fit import Fit
from ahb.heterogeneity.records import Segment, Split
from ahb.tables.levels import is_no, is_yes, plain
from ahb.wording.text import column_label, finding_text, isolated, level_text

_LONGEST_ROUND_NUMBER = 12  # characters
# Labels that are statements, by their opening, and what denies them.
_DENIALS = {
    "has a ": "no ",
    "has an ": "no ",
    "is ": "is not ",
    "was ": "was not ",
    "owns ": "does not own ",
    "lives ": "does not live ",
}
# Under such a label, 0 and 1 are two kinds, and not no and yes.
_OF_KINDS = re.compile(r"(?i)\b(?:sex|gender|race|group|type|status|site|region|code|or)\b|=")
_WAY_OUT = re.compile(r" Choose a larger group.*")  # nobody can, for a segment


def segment_rule(fit: Fit, splits: Sequence[Split]) -> str:
    parts: list[str] = []
    for split in splits:
        text, has_choice = _condition(fit, split, is_first=not parts)
        has_gaps = split["missing"] and np.isnan(fit.study.values(split["covariate"])).any()
        if has_gaps and split["levels"] != []:
            text, has_choice = f"{text}, or missing", True
        parts.append(f"({text})" if has_choice and len(splits) > 1 else text)
    return " and ".join(parts)


def segment_remark(fit: Fit, segment: Segment, part: str) -> str | None:
    """Its "reason" for having only counts, or the "note" on its effect. A note can name a level."""
    text = segment["held_out"]["reason" if part == "reason" else "note"]
    return text and finding_text(fit, _WAY_OUT.sub("", text))


def segment_remarks(fit: Fit, segments: Sequence[Segment]) -> list[tuple[str, str]]:
    """Each rule, with what its reader must know."""
    return [
        (segment_rule(fit, each["splits"]), text)
        for each in segments
        for part in ("reason", "note")
        if (text := segment_remark(fit, each, part))
    ]


def segment_effect(fit: Fit, segment: Segment) -> tuple[str, str]:
    """The held-out effect, and its interval."""
    effect, low, high = (segment["held_out"][name] for name in ("estimate", "low", "high"))
    if effect is None or low is None or high is None:
        return "Counts only", ""
    return fit.amounts(effect, signed=True), fit.amounts.interval(low, high)


def is_yes_or_no(fit: Fit, name: str) -> bool:
    """Codes such as 0 and 1 mean no and yes only under a label that can be answered so."""
    covariate, values = fit.study.covariate(name), fit.study.values(name)
    if covariate.kind == "date" or len(distinct := np.unique(values[~np.isnan(values)])) != 2:
        return False
    levels = [plain(covariate.decoded(each)) for each in distinct]
    are_codes = all(len(str(level)) == 1 for level in levels)
    if are_codes and (covariate.label == name or _OF_KINDS.search(covariate.label)):
        return False
    return any(map(is_yes, levels)) and any(map(is_no, levels))


def answer_of(fit: Fit, name: str, value: float) -> str | None:
    """The word "yes" or "no", if the covariate is a question that this value answers."""
    if not is_yes_or_no(fit, name):
        return None
    return "yes" if is_yes(plain(fit.study.covariate(name).decoded(value))) else "no"


def listed(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def _condition(fit: Fit, split: Split, is_first: bool) -> tuple[str, bool]:
    """For the rows that have a value; and whether it offers a choice, which "and" must not part."""
    name, levels = split["covariate"], split["levels"]
    covariate, label = fit.study.covariate(name), column_label(fit, name)
    if levels == []:
        return f"{label} is missing", False
    if levels is None and split["over"] is None and split["up_to"] is None:
        return f"{label} is known", False
    inside = _values_inside(fit, split)
    if len(inside) == 1 and (answer := answer_of(fit, name, inside[0])):
        return _statement(covariate.label, answer, is_first), False
    if levels is not None:
        return _levels_text(fit, split, levels)
    if len(inside) == 1 and covariate.kind == "number":
        return f"{label} = {value_texts(inside, covariate.amounts)[0]}", False
    return f"{label} {_range_text(fit, split)}", False


def _values_inside(fit: Fit, split: Split) -> np.ndarray:
    if split["levels"] is not None:
        return np.array(split["levels"], float)
    values, over, up_to = fit.study.values(split["covariate"]), split["over"], split["up_to"]
    above = values > (-np.inf if over is None else over)
    return np.unique(values[above & (values <= (np.inf if up_to is None else up_to))])


def _statement(label: str, answer: str, is_first: bool) -> str:
    for opening, denial in _DENIALS.items():
        if label.lower().startswith(opening) and not label.endswith("?"):
            start = opening if answer == "yes" else denial
            return (start.capitalize() if is_first else start) + isolated(label[len(opening) :])
    return f"{isolated(label)}: {answer}"


def _levels_text(fit: Fit, split: Split, levels: list[int]) -> tuple[str, bool]:
    name = split["covariate"]
    covariate, label = fit.study.covariate(name), column_label(fit, name)
    others = [k for k in range(len(covariate.levels)) if k not in levels]
    if not others:
        return f"{label} is known", False
    denies = len(others) < len(levels)
    names = [level_text(covariate.text(k)) for k in (others if denies else levels)]
    if not denies:
        return f"{label} is {listed(names, 'or')}", len(names) > 1
    # A denial alone would seem to take in the rows without a value.
    known = "known and " * bool(not split["missing"] and np.isnan(fit.study.values(name)).any())
    denial = f"not {names[0]}" if len(names) == 1 else f"neither {' nor '.join(names)}"
    return f"{label} is {known}{denial}", len(names) > 1


def _range_text(fit: Fit, split: Split) -> str:
    name = split["covariate"]
    covariate, values = fit.study.covariate(name), fit.study.values(name)
    is_date = covariate.kind == "date"

    def edge(cut: float) -> str:
        if is_date or not is_round(cut):
            return covariate.edge_text(cut, values[values > cut].min(initial=np.inf))
        return exact_text(cut)

    ends = (("after" if is_date else "over", split["over"]), ("up to", split["up_to"]))
    return ", ".join(f"{word} {edge(cut)}" for word, cut in ends if cut is not None)


def is_round(cut: float) -> bool:
    return len(repr(cut)) <= _LONGEST_ROUND_NUMBER
