import pytest

from ahb import InputError
from ahb.runs.upload import DRAFT_PARTS
from ahb.runs.workspace import Workspace
from callbacks.setup.form import doubtful_numbers, to_settings


def test_a_request_cannot_set_what_the_form_does_not_offer():
    typed = {"solver": "fast", "seed": 3, "scheduler": "tcp://127.0.0.1:1", "n_jobs": 500}
    settings = to_settings(typed)
    assert (settings.seed, settings.scheduler, settings.n_jobs) == (3, None, -1)


def test_an_empty_field_lifts_the_limit_on_conditions_and_no_other_default():
    assert to_settings({"solver": "fast", "max_conditions": None}).max_conditions is None
    with pytest.raises(InputError, match="Its default is 10"):
        to_settings({"solver": "fast", "n_matches": None})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((typed, 5000) for typed in ("5,000", "5 000", "5'000", "5e3", " 5000.0 ")),
        *(("0,5", 0.5), ("0,500", 0.5), ("12,5", 12.5), ("1,234.5", 1234.5), ("5.000", 5)),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, meant):
    settings = to_settings({"gamma": typed, "max_width": {"age": typed, "pay": ""}})
    assert (settings.gamma, settings.max_width) == (meant, {"age": meant})


@pytest.mark.parametrize("typed", ["5.000", "5,5", "1e-3", "5k", "1,2,3", "1e999"])
def test_what_is_no_plain_whole_number_is_refused(typed):
    with pytest.raises(InputError, match="`max_nodes`"):
        to_settings({"max_nodes": typed})


def test_a_comma_that_could_be_a_decimal_mark_is_pointed_out():
    assert doubtful_numbers({"max_nodes": "5,000", "gamma": "0,500"}) == []
    assert '"1,500" is read as 1500' in doubtful_numbers({"max_width": {"pay": "1,500"}})[0]


def test_a_draft_that_was_overtaken_on_its_way_is_not_saved(tmp_path):
    upload = Workspace(tmp_path).add_example("nhefs")
    for page, revision, kept in (("a", 2, "a2"), ("a", 1, "a2"), ("b", 1, "b1")):
        parts = {part: {} for part in DRAFT_PARTS} | {"roles": {"outcome": f"{page}{revision}"}}
        upload.save_revision(page, revision, parts)
        assert upload.draft("roles") == {"outcome": kept}
