"""Arrow splits regular text and `csv` splits the rest. A file must not show which it got."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from ahb import InputError
from ahb.tables.reading import delimited

CELLS = ["1", "2.5", "", " 7 ", "NA", "Köln", 'say "hi"', "a,b", "a;b", "x\ty", "2024-02-01", "#1"]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_both_ways_of_splitting_agree(read, monkeypatch, separator):
    rng, files = np.random.default_rng(0), []
    for _ in range(25):
        text = io.StringIO()
        quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        ending = str(rng.choice(["\n", "\r\n", "\r"]))
        writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=int(quoting))
        writer.writerow(["id", "a", "b"])
        writer.writerows([row, *rng.choice(CELLS, 2)] for row in range(rng.choice([5, 400])))
        files.append(text.getvalue().removesuffix(ending * rng.integers(2)))

    with monkeypatch.context() as patch:
        patch.delattr(delimited, "split_irregular")
        by_arrow = [read(file, separator=separator, header_row=1) for file in files]
    monkeypatch.setattr(delimited, "_split_regular", lambda *_: None)
    for file, expected in zip(files, by_arrow, strict=True):
        found = read(file, separator=separator, header_row=1)
        pd.testing.assert_frame_equal(found.table, expected.table)
        assert found.findings == expected.findings


def test_a_cell_past_the_limit_is_refused_also_in_a_regular_file(read):
    with pytest.raises(InputError, match=r"Line 402 .* too long a cell"):
        read("a,b\n" + "1,x\n" * 400 + "2," + "x" * 131_073 + "\n")


def test_a_short_line_beside_a_quoted_line_break_is_read(read):
    table = read('a,b,c\n1.25,2\n3.5,4,"x\ny"\n5.75,6,z\n').table
    assert table["a"].tolist() == [1.25, 3.5, 5.75]
    assert table["c"].fillna("").tolist() == ["", "x\ny", "z"]


def test_the_word_none_can_be_declared_missing_as_python_writes_it(read):
    assert read("a,b\n1,None\n2,x\n3,y\n", missing=[None]).table["b"].isna().sum() == 1
