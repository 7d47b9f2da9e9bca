import pytest

from ahb import InputError
from callbacks.setup.form import to_settings


def test_a_request_cannot_set_what_the_form_does_not_offer():
    typed = {"solver": "fast", "seed": 3, "scheduler": "tcp://127.0.0.1:1", "n_jobs": 500}
    settings = to_settings(typed)
    assert (settings.seed, settings.scheduler, settings.n_jobs) == (3, None, -1)


def test_an_empty_field_lifts_the_limit_on_conditions_and_no_other_default():
    assert to_settings({"solver": "fast", "max_conditions": None}).max_conditions is None
    with pytest.raises(InputError, match="Its default is 10"):
        to_settings({"solver": "fast", "n_matches": None})
