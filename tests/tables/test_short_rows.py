"""Rows that leave out their last, empty cells are read. Rows that lost a cell are not."""

import pandas as pd
import pytest

from ahb.errors import InputError


def trimmed(table):
    return [line.rstrip(",") for line in table.to_csv(index=False).splitlines()]


def joined(lines):
    return "".join(f"{line}\n" for line in lines)


def without_cell(line, at):
    cells = line.split(",")
    return ",".join(cells[:at] + cells[at + 1 :])


@pytest.fixture(params=["whole", "one gap", "dropouts", "rare notes", "two columns"])
def table(request, people):
    row = people.index
    return {
        "whole": people,
        "one gap": people.assign(city=people["city"].mask(row == 7)),
        "dropouts": people.assign(later=(people["income"] * 10).round(1).mask(row % 10 == 3)),
        "rare notes": people.assign(note=pd.Series("moved away", row).where(row % 40 == 5)),
        "two columns": people.assign(
            city=people["city"].mask(row % 6 == 1), visits=pd.Series(2.0, row).mask(row % 3 == 1)
        ),
    }[request.param]


def test_left_out_last_cells_are_empty(read, table):
    reading = read(joined(trimmed(table)))
    pd.testing.assert_frame_equal(reading.table, table)
    warned = any("last cells were read as empty" in caution for caution in reading.cautions)
    assert warned == table.isna().any(axis=None)


@pytest.mark.parametrize("at", range(5))
@pytest.mark.parametrize("line", [7, 52])
def test_a_cell_lost_in_the_middle_is_refused(read, table, line, at):
    lines = trimmed(table)
    lines[line - 1] = without_cell(lines[line - 1], at)
    with pytest.raises(InputError, match=f"Line {line} .* a cell left out"):
        read(joined(lines))


def test_a_cut_off_line_is_refused(read, table):
    lines = trimmed(table)
    with pytest.raises(InputError, match=r"Line 121 .* cut off"):
        read(joined(lines[:-1]) + ",".join(lines[-1].split(",")[:4]))


def test_a_bare_thousands_comma_is_not_taken_for_a_filled_last_cell(read, people):
    lines = trimmed(people.assign(note=["moved"] + [None] * 119))
    lines[9] = "009,1,2,931.21,62,43.2,Lyon"
    with pytest.raises(InputError, match=r"009, 1, 2, 931\.21.* quotation marks"):
        read(joined(lines))


def test_a_row_split_by_a_line_break_is_refused(read, people):
    lines = trimmed(people)
    lines[9] = "009,1,2931.21\n62,43.2,Lyon"
    with pytest.raises(InputError, match=r"Line 11 .* 3 cells"):
        read(joined(lines))


def test_columns_that_look_alike_need_a_habit_such_as_excel_has(read):
    rows = [f"{10 + at},{at % 5},{at % 4},{at % 3}" for at in range(48)]
    rows[16] = without_cell(rows[16], 3)
    with pytest.raises(InputError, match="Line 18 "):
        read(joined(["id,q1,q2,q3", *rows]))
    rows[17:32] = [without_cell(row, 3) for row in rows[17:32]]
    gaps = read(joined(["id,q1,q2,q3", *rows])).table["q3"].isna()
    assert gaps[gaps].index.tolist() == list(range(16, 32))


@pytest.mark.parametrize(
    "content",
    [
        "a b c\n1 2.5 x\n2 3.5 y\n3 4.5\n4 5.5 x\n",
        "a,b,c,d\n\n\n1,2.5,x\n2,3.5,y\n",
        '"a","b"\n"1",2.5,7\n"2",3.5,8\n"3",9\n"4",5.5,7\n"5",6.5,8\n',
    ],
)
def test_short_rows_that_nothing_vouches_for_are_refused(read, content):
    with pytest.raises(InputError, match=r"Line 4 .* a cell left out"):
        read(content)
