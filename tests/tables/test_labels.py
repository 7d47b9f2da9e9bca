"""Labels come from files and examples, and follow the DataFrame only while they are true of it."""

import io
import pickle

import pandas as pd
import pyreadstat
import pytest

import ahb
from ahb.roles import LONGEST_LABEL
from ahb.tables.examples import EXAMPLES
from ahb.tables.labels import column_labels, with_labels

TABLE = pd.DataFrame({"treat": [1, 0, 0, 1, 0], "income": [5.5, 6, 7, 8, 9], "age": range(5)})
OF_COLUMNS = {"treat": "Job training", "income": "Income, déjà net"}
OF_ARMS = {"treat=0": "Waiting list", "treat=1": "Trained"}
WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}


@pytest.fixture
def written(tmp_path):
    def write(kind, table, labels, codes=None, **options):
        path, more = tmp_path / f"study.{kind}", {"variable_value_labels": codes} if codes else {}
        WRITERS[kind](table, path, column_labels=labels, **more)
        return ahb.read_table(path, **options)

    return write


@pytest.mark.parametrize("kind", WRITERS)
def test_a_files_labels_come_with_the_table(written, kind):
    codes = None if kind == "xpt" else {"treat": {0: "Waiting list", 1: "Trained", 9: "Unused"}}
    table = written(kind, TABLE, OF_COLUMNS, codes)
    assert column_labels(table) == OF_COLUMNS | (OF_ARMS if codes else {})
    assert table.to_dict("list") == TABLE.to_dict("list")


def test_a_stata_file_in_latin_1_keeps_its_accents(tmp_path):
    TABLE.to_stata(tmp_path / "old.dta", version=114, variable_labels=OF_COLUMNS, write_index=False)
    assert column_labels(ahb.read_table(tmp_path / "old.dta")) == OF_COLUMNS


def test_codes_have_labels_only_where_they_are_kept(written):
    table, codes = TABLE.assign(treat=TABLE["treat"] + 1), {"treat": {1: "Usual care", 2: "Drug"}}
    assert column_labels(written("sav", table, {}, codes)) == {}
    as_numbers = written("sav", table, {}, codes, types={"treat": "number"})
    assert column_labels(as_numbers) == {"treat=1": "Usual care", "treat=2": "Drug"}


def test_repeated_long_and_broken_labels_are_told_apart_on_one_line(written):
    question = "How much did you earn, before tax, " * 5
    labels = {"treat": "Age", "income": f"{question}in May?", "other": f"{question}in June?"}
    labels["note"] = " Two\r\nlines\t"
    found = column_labels(written("sav", TABLE.assign(other=1, note=2), labels))
    assert (found["treat"], found["note"]) == ("Age (treat)", "Two lines")
    for name in ("income", "other"):
        assert found[name].startswith("How much") and found[name].endswith(f"… ({name})")
        assert len(found[name]) <= LONGEST_LABEL


def test_telling_labels_apart_makes_no_new_pair():
    labels = {"treat": "Pay", "income": "Pay", "age": "Pay (treat)"}
    found = column_labels(with_labels(TABLE, labels))
    assert len({found[name] or name for name in TABLE}) == 3


@pytest.mark.parametrize(
    ("edit", "arms_kept"),
    [
        (lambda table: table[table["age"] > 0].sort_values("treat"), True),
        (lambda table: table.assign(new=1).set_index("age"), True),
        (lambda table: table.astype({"treat": bool}), True),
        (lambda table: table.assign(treat=table["treat"].mask(table["age"] == 2)), True),
        (lambda table: table.assign(treat=1 - table["treat"]), False),
        (lambda table: table.assign(treat=1 - table["treat"]).iloc[1:], False),
        (lambda table: table.iloc[1:].reset_index(drop=True), False),
        (lambda table: table.iloc[1:].set_index(["age", "income"], drop=False), False),
    ],
)
def test_the_arms_labels_last_only_while_rows_keep_their_codes(edit, arms_kept):
    found = column_labels(edit(with_labels(TABLE, OF_COLUMNS | OF_ARMS)))
    assert found == OF_COLUMNS | (OF_ARMS if arms_kept else {})


def test_codes_that_are_swapped_in_place_lose_their_labels():
    table = with_labels(TABLE.copy(), OF_ARMS)
    table.loc[:, "treat"] = 1 - table["treat"]
    assert column_labels(table) == {}


def test_a_dropped_column_leaves_no_label_in_parquet_and_no_cell_in_a_pickle():
    table = with_labels(TABLE.assign(ill=987654321), {"ill": "SECRET", "ill=987654321": "Ill"})
    table = table.drop(columns="ill")
    assert column_labels(table) == {}
    assert "SECRET" not in str(pd.read_parquet(io.BytesIO(table.to_parquet())).attrs)
    assert (987654321).to_bytes(8, "little") not in pickle.dumps(table)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_labels_every_column_and_both_arms(name):
    table, example = ahb.load_example(name), EXAMPLES[name]
    labels, treatment = column_labels(table), example.roles.treatment
    assert labels.keys() >= {*table, f"{treatment}=0", f"{treatment}=1"}
    assert max(map(len, labels.values())) <= 20
    assert ("Lalonde" in example.title) == name.startswith("lalonde")
