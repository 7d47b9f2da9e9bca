"""Random tables, written in each dialect, must read back as they were."""

import csv
import gzip
import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

WORDS = ["Köln", "São Paulo", "a,b", "x;y", 'say "hi"', "None", "NA", "=1+1", "two\nlines", "p|q"]
# separator, decimal mark, thousands mark, encoding, line end, quoting
DIALECTS = {
    "plain": (",", ".", "", "utf-8", "\n", csv.QUOTE_MINIMAL),
    "excel": (",", ".", ",", "utf-8-sig", "\r\n", csv.QUOTE_MINIMAL),
    "german": (";", ",", ".", "cp1252", "\r\n", csv.QUOTE_MINIMAL),
    "french": (";", ",", "\xa0", "utf-8", "\n", csv.QUOTE_MINIMAL),
    "swiss": (";", ".", "'", "utf-8", "\n", csv.QUOTE_MINIMAL),
    "quoted commas": (",", ",", "", "utf-8", "\n", csv.QUOTE_ALL),
    "unicode text": ("\t", ".", "", "utf-16", "\r\n", csv.QUOTE_MINIMAL),
    "bars": ("|", ",", "", "utf-8", "\r\n", csv.QUOTE_MINIMAL),
    "spaces": (" ", ".", "", "utf-8", "\n", csv.QUOTE_ALL),
}


def random_table(random):
    rows = int(random.integers(8, 60))
    gaps = np.where(random.random(rows) < 0.2, np.nan, 1)
    makers = [
        lambda: random.normal(size=rows) * 10.0 ** random.integers(-20, 12, rows) * gaps,
        lambda: random.integers(-5_000_000, 5_000_000, rows),
        lambda: random.integers(0, 2, rows),
        lambda: ["Lyon", *random.choice(WORDS, rows - 1)],
        lambda: [f"{number:04}" for number in range(rows)],
        lambda: random.random(rows) < 0.5,
        lambda: pd.to_datetime(random.integers(-9000, 20000, rows), unit="D").as_unit("us"),
    ]
    columns = [random.normal(0, 4000, rows).round(2)]
    columns += [makers[at]() for at in random.integers(0, len(makers), random.integers(2, 7))]
    return pd.DataFrame({f"v{at}": columns[at] for at in random.permutation(len(columns))})


def written(table, dialect, random):
    separator, decimal, thousands, encoding, line_end, quoting = dialect

    def cell(value):
        if pd.isna(value):
            return ""
        if isinstance(value, bool) or not isinstance(value, int | float):
            return str(value)
        return f"{value:,}".translate({ord(","): thousands, ord("."): decimal})

    rows = [list(table.columns), *([*map(cell, row)] for row in table.astype(object).to_numpy())]
    padding = [""] * (table.shape[1] - 1) * int(random.integers(2))
    if random.random() < 0.3:
        rows.insert(int(random.integers(1, len(rows))), ["", *padding])
    if random.random() < 0.5:
        rows = [["Study of 2024", *padding], ["", *padding], *rows]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows(rows)
    content = text.getvalue().encode(encoding)
    return gzip.compress(content) if random.random() < 0.2 else content


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_tables_read_back_exactly(read, dialect, seed):
    random = np.random.default_rng([seed, list(DIALECTS).index(dialect)])
    table = random_table(random)
    reading = read(written(table, DIALECTS[dialect], random))
    pd.testing.assert_frame_equal(reading.table, table, check_exact=True)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(reading.table.to_parquet())), table)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_resolved_options_survive_json_and_give_the_same_table(read, dialect):
    random = np.random.default_rng(99)
    content = written(random_table(random), DIALECTS[dialect], random)
    first = read(content)
    assert (first.options.separator, first.options.decimal) == DIALECTS[dialect][:2]
    again = read(content, **json.loads(json.dumps(asdict(first.options))))
    assert again.options == first.options
    pd.testing.assert_frame_equal(again.table, first.table, check_exact=True)


def test_one_study_saved_in_five_ways(people, read, study_of, assert_same_study):
    clean = people.to_csv(index=False)
    by_hand = people.assign(
        treat=people["treat"]
        .map({1: "yes", 0: "no"})
        .mask(lambda t: t.index % 3 == 0, lambda t: t.str.title()),
        income=people["income"].map("${:,.2f}".format),
    )
    for content in (
        clean,
        people.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
        people.to_csv(index=False, sep="\t").encode("utf-16"),
        f"\ufeffTraining study 2024,,,,,\n,,,,,\n{clean},,,,,\n",
        by_hand.to_csv(index=False),
    ):
        table = read(content).table
        assert table["id"].tolist() == people["id"].tolist()
        assert_same_study(study_of(table), study_of(people))
