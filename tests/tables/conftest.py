import numpy as np
import pandas as pd
import pytest

from ahb.roles import Roles
from ahb.study.encoding import build_study
from ahb.tables.reading import ReadOptions, read_file


@pytest.fixture
def people():
    random = np.random.default_rng(0)
    treat = np.repeat([1, 0], [46, 74])
    random.shuffle(treat)
    return pd.DataFrame(
        {
            "id": [f"{number:03}" for number in range(1, 121)],
            "treat": treat,
            "income": (random.normal(2500, 300, 120) + 200 * treat).round(2),
            "age": random.integers(20, 65, 120),
            "score": random.normal(50, 5, 120).round(1),
            "city": random.choice(["Köln", "Lyon", "São Paulo"], 120),
        }
    )


@pytest.fixture
def study_of():
    def build(table, covariates=("age", "score", "city"), **roles):
        return build_study(table, Roles("treat", "income", tuple(covariates), **roles))

    return build


@pytest.fixture
def assert_same_study():
    def check(one, other):
        np.testing.assert_array_equal(one.outcome.values, other.outcome.values)
        for part in ("x", "t"):
            np.testing.assert_array_equal(getattr(one, part), getattr(other, part))
        assert one.covariates == other.covariates

    return check


@pytest.fixture
def read(tmp_path):
    """Read text or bytes as an upload would be read: under a name that says nothing."""

    def read_content(content, **options):
        path = tmp_path / "upload"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options), name="study.csv")

    return read_content
