"""What an installed package must do from Python. check_install.py runs this in a scratch folder."""

import numpy as np
import pandas as pd

import ahb

table = ahb.simulate(n=80)
covariates = ["x1", "x2"]
fast = ahb.match(table, "t", "y", covariates, solver="fast")
assert not fast.units["optimal"].all(), "milp would have nothing to prove"
exact = ahb.match(table, "t", "y", covariates, solver="exact")
milp = ahb.match(table, "t", "y", covariates, solver="milp", n_jobs=1)
assert milp.units["optimal"].all(), "milp left boxes unproven"
np.testing.assert_allclose(milp.fit.boxes.objective, exact.fit.boxes.objective, atol=1e-6)

exact.export("rows", "rows.xlsx")
assert any(float(f"{y:.16g}") != y for y in table["y"]), "no outcome needs a 17th digit"
np.testing.assert_array_equal(pd.read_excel("rows.xlsx", engine="calamine")["y"], table["y"])

exact.placebo("x1")
exact.report("report.html", compare=True, all_units=True)
exact.save("saved.ahb")
assert ahb.load("saved.ahb").verdict() == exact.verdict()

for ending, write in (
    ("csv", table.to_csv),
    ("dta", table.to_stata),
    ("parquet", table.to_parquet),
):
    write(f"table.{ending}")
    np.testing.assert_array_equal(ahb.read_table(f"table.{ending}")["y"], table["y"])
