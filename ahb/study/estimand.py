"""Whose average effect is wanted."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Estimand:
    """An arm is True for the treated. The *focal* units are those that the average is over."""

    name: str
    focal_arms: tuple[bool, ...]
    noun: str  # for the focal units
    match_noun: str  # for their matches

    @property
    def match_arms(self) -> tuple[bool, ...]:
        return tuple(arm for arm in (True, False) if (not arm) in self.focal_arms)

    @property
    def covers_both_arms(self) -> bool:
        return len(self.focal_arms) == 2

    def is_focal(self, t: np.ndarray) -> np.ndarray:
        return np.isin(t, self.focal_arms)

    def can_match(self, t: np.ndarray) -> np.ndarray:
        return np.isin(t, self.match_arms)

    def label(self, kept: int, wanted: int) -> str:
        """An effect that leaves out some focal units is no longer this estimand."""
        return self.name if kept == wanted else f"effect among {kept:,} of {wanted:,} {self.noun}"

    def population(self, kept: int, wanted: int) -> str:
        """Such as "the 185 treated"."""
        if kept < wanted:
            return f"{kept:,} of the {wanted:,} {self.noun}"
        return f"{'all' if self.covers_both_arms else 'the'} {kept:,} {self.noun}"


ATT = Estimand("ATT", (True,), "treated", "controls")
ATC = Estimand("ATC", (False,), "controls", "treated")
ATE = Estimand("ATE", (True, False), "units", "units")
ESTIMANDS = {estimand.name: estimand for estimand in (ATT, ATC, ATE)}
ARM_NAMES = {True: "Treated", False: "Control"}
ARM_NOUNS = {True: "treated", False: "controls"}
