"""A small table of patients who are followed until they die or are last seen."""

import numpy as np
import pandas as pd


def patients(n=160):
    """`status` is 2 for a death. `days` says what the three dates do."""
    rng = np.random.default_rng(0)
    age, score = rng.integers(40, 90, n), rng.normal(size=n).round(2)
    dose = rng.choice(["high", "low", "none", "placebo"], n)
    death, leaving = (np.ceil(rng.exponential(mean)) for mean in (20_000 / age, np.full(n, 600)))
    died, days = death <= leaving, np.minimum(death, leaving).astype(int)
    start = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 365, n), "D"))
    end = start + pd.to_timedelta(days, "D")
    return pd.DataFrame(
        {
            "arm": dose,
            "age": age,
            "score": score,
            "stands_for": rng.uniform(1, 3, n).round(1),
            "admitted": start,
            "died_on": end.where(died),
            "seen_on": end.where(~died, start),
            "days": days,
            "status": 1 + died,
        }
    )
