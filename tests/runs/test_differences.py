"""The Runs page names every way in which a run differs from the earliest."""

import numpy as np
import pytest

from ahb.runs.summary import differences, summarise
from ahb.runs.workspace import Workspace
from tests.invariants import checked_match
from tests.studies import mixed_table, quick_match

TABLE = mixed_table(60).assign(id=np.arange(60) + 100, code=[f"p{k}" for k in range(60)], spare=0)
EDITED = TABLE.assign(y=TABLE["y"].mask(TABLE.index == 7, 0))


@pytest.mark.parametrize(
    ("earliest", "table", "options", "expected"),
    [
        ({}, TABLE, {}, []),
        ({}, TABLE, {"id_column": "id"}, ["ID column: id"]),
        ({"id_column": "id"}, TABLE, {"id_column": "code"}, ["ID column: code"]),
        ({}, EDITED, {"id_column": "id"}, ["Other data", "ID column: id"]),
        ({"id_column": "id"}, EDITED, {"id_column": "code"}, ["Other data", "ID column: code"]),
        ({"id_column": "id"}, EDITED, {}, ["Other data", "ID column: none"]),
        ({}, TABLE.rename(columns={"spare": "other"}), {}, ["Other data"]),
        ({}, TABLE.set_axis(TABLE.index + 1), {}, ["Other data"]),
        ({}, TABLE, {"outcome_unit": "kg"}, ["Outcome's unit: kg"]),
        ({"gamma": 1.0}, TABLE, {"gamma": 1.0000001}, ["Gamma: 1.0000001"]),
    ],
)
def test_every_difference_is_named(tmp_path, earliest, table, options, expected):
    workspace = Workspace(tmp_path)
    first, second = (
        summarise(workspace.add_fit("A", quick_match(data, ["age"], solver="fast", **chosen).fit))
        for data, chosen in ((TABLE, earliest), (table, options))
    )
    assert differences(second, first) == expected


def test_runs_that_differ_only_in_supplied_predictions_are_not_called_the_same(tmp_path):
    workspace = Workspace(tmp_path)
    first, second = (
        summarise(workspace.add_fit("A", match.fit))
        for f0 in (TABLE["f0"], TABLE["age"] / 2)
        for match in [checked_match(TABLE, "t", "y", ["age"], predictions=(f0, f0 + 2))]
    )
    assert differences(second, first) == ["Other predictions"]
