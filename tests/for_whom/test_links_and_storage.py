"""A segment's link selects exactly its rows, and a stored search must fit its study."""

import json
import zipfile
from copy import deepcopy
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest

import ahb
from ahb.errors import InputError
from ahb.heterogeneity.segments import segment_rows
from ahb.plots.selection import selected
from ahb.runs.damage import damaged_parts
from ahb.runs.records import write_record
from ahb.runs.workspace import Workspace
from ahb.wording.names import row_named
from layouts.explore.segments import segment_address, selected_segment
from layouts.explore.state import read_shown
from tests.for_whom.planted_effect import planted_result, split


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("for-whom")).add_fit("A study", planted_result().fit)


def splits_of(fit, name):
    """Cuts on a value, between two, and at round numbers; levels; and gaps."""
    values = fit.study.values(name)
    yield from (split(name), split(name, levels=[], missing=True))
    for missing in (False, True):
        if name == "town":
            yield from (split(name, levels=k, missing=missing) for k in ([1], [0, 2, 3]))
            continue
        cuts = np.nanquantile(values, np.linspace(0, 1, 12), method="inverted_cdf").tolist()
        cuts += [float(np.floor(np.nanmean(values))), *(round(cut, 1) for cut in cuts)]
        for cut in cuts:
            yield split(name, cut, missing=missing)
            yield split(name, up_to=cut, missing=missing)
        yield split(name, cuts[3], cuts[8], missing=missing)


@pytest.mark.parametrize("name", ["income", "dose", "joined", "town", "plan"])
def test_a_link_selects_exactly_the_segment(run, name):
    fit = planted_result().fit
    for each in splits_of(fit, name):
        for splits in ([each], [split("married", 0.0), each]):
            query = dict(parse_qsl(urlsplit(segment_address(run, fit, splits)).query))
            shown, rows = read_shown(fit, query), segment_rows(fit.study, splits)
            assert not shown.fault and (selected(fit, shown.selection) == rows).all(), splits
            segment = {"splits": splits}
            assert selected_segment(fit, {"segments": [segment]}, shown.selection) is segment
            assert rows[row_named(fit, shown.unit)] or not rows[fit.focal].any()


def first_segment(**changes):
    return lambda found: found["segments"][0].update(changes)


DAMAGE = {
    "a part is gone": lambda found: found.pop("targeting"),
    "p over 1": lambda found: found.update(p_value=7.0),
    "no modifiers": lambda found: found.update(modifiers=[]),
    "another modifier": lambda found: found["modifiers"][0].update(covariate="height"),
    "trend": lambda found: found["modifiers"][0].update(trend=5),
    "no conditions": first_segment(splits=[]),
    "another covariate": first_segment(splits=[split("height", 1.0)]),
    "another level": first_segment(splits=[split("town", levels=[5])]),
    "a level of a number": first_segment(splits=[split("income", levels=[0])]),
    "a cut of a category": first_segment(splits=[split("town", 1.0)]),
    "no such date": first_segment(splits=[split("joined", 1e30)]),
    "half an interval": lambda found: found["segments"][0]["held_out"].update(low=None),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_record_is_refused(run, tmp_path, damage):
    found = deepcopy(planted_result().annotations.heterogeneity)
    run.annotate("heterogeneity", found)
    assert run.annotations.heterogeneity == found and damaged_parts(run) == []
    DAMAGE[damage](found)
    write_record(run.folder / "attachments" / "heterogeneity.json", {"value": found})
    assert run.annotations.heterogeneity is None
    assert damaged_parts(run) == ["search for differing effects"]
    (path := tmp_path / "run.ahb").write_bytes(run.fit_path.read_bytes())
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("attachments.json", json.dumps({"heterogeneity": found}))
    with pytest.raises(InputError, match=r"is damaged.*attachments\.heterogeneity"):
        ahb.load(path)
