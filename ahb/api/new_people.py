"""The methods of `Result` for people who were not in the study. See docs/targeting.md."""

import warnings
from typing import Literal

import pandas as pd

from ahb.errors import MatchWarning, require_name
from ahb.fit.fit import Fit
from ahb.prediction.predict import score
from ahb.progress import Progress, silent
from ahb.wording.new_people import OTHER_MODELS, prediction_table


class NewPeople:
    fit: Fit

    def predict(
        self,
        table: pd.DataFrame,
        *,
        unknown_levels: Literal["refuse", "flag"] = "refuse",
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """Each row's expected effect `cate`, from `low` to `high`, and the `rule` of its box.

        The table needs only the covariates. Someone unlike anyone in the study is `outside`, and
        has a `reason` in place of numbers. `closest_treated` and `closest_control` are the IDs of
        the nearest past cases, and the other columns are the sum behind `cate`, as in `units`.
        """
        require_name(unknown_levels, ("refuse", "flag"), "`unknown_levels`")
        scored = score(self.fit, table, unknown_levels == "flag", progress)
        if not scored.own_models:
            warnings.warn(OTHER_MODELS, MatchWarning, stacklevel=2)
        return prediction_table(self.fit, scored, table.index)
