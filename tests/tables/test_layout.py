"""Finding the table inside a text file."""

import gzip
import io
import zipfile

import numpy as np
import pytest

from ahb.errors import InputError, MatchWarning
from ahb.tables import limits
from ahb.tables.reading import read_table

HEADER = "id,dose,city\n"
ROWS = "1,2.5,Lyon\n2,3.5,Oslo\n3,4.5,Lyon\n4,5.5,Oslo\n"
COLUMNS = {"id": [1, 2, 3, 4], "dose": [2.5, 3.5, 4.5, 5.5], "city": ["Lyon", "Oslo"] * 2}


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\n" + (HEADER + ROWS).replace(",", ";"),
        "sep=:\n" + (HEADER + ROWS).replace(",", ":"),
        "My dose study\nMade by Ann\n\n" + HEADER + ROWS,
        "Exported:,2024-01-05,\nRows:,4,\n,,\n" + HEADER + ROWS,
        '# made with "a, b\n# version 2\n' + HEADER + ROWS,
        "Who,Measures,\n" + HEADER + ROWS,
        "Study A, wave two, final\n\n" + HEADER + ROWS,
        "Made by Ann, Bo, Cy, Di, Ed\n" + HEADER + ROWS,
        (HEADER + ROWS).replace(",", ", "),
        (HEADER + ROWS).replace(",", "   ").replace("\n", " \n  "),
        (HEADER + ROWS).replace("\n", "\r"),
        (HEADER + ROWS).replace("\n", ",\n"),
        HEADER + ROWS.replace("\n", ",\n"),
        HEADER.replace("\n", ",\n") + ROWS,
        HEADER + ROWS.replace("\n", "\n  \n,,\n") + "\x1a",
        (HEADER + "---+------+-----\n" + ROWS).replace(",", " | "),
        f"+--+----+\n{HEADER}+--+----+\n{ROWS}".replace(",", "|"),
        HEADER + ROWS.replace("Lyon", '"Lyon" '),
        pytest.param((HEADER + ROWS).replace("\n", "," * 3000 + "\n"), id="empty columns"),
    ],
)
def test_the_table_is_found_without_doubt(read, content):
    reading = read(content)
    assert (reading.table.to_dict("list"), reading.cautions) == (COLUMNS, ())


@pytest.mark.parametrize(
    ("content", "caution"),
    [
        (HEADER + ROWS + "Total,16,\n", "Total, 16"),
        (HEADER + ROWS + "Mean (n=4),4,\n", "Mean"),
        (HEADER + ROWS + "Source: our survey,,\n", "Source"),
        (HEADER + ROWS + "\n(4 rows)\n", r"\(4 rows\)"),
        (HEADER + "no.,mg,name\n" + ROWS, "row 2 .* units"),
        (HEADER + ROWS.replace("3,4.5", HEADER + "3,4.5"), "1 repeat of the header"),
    ],
)
def test_rows_that_are_not_data_go_with_a_warning(tmp_path, content, caution):
    (tmp_path / "a.csv").write_text(content)
    with pytest.warns(MatchWarning, match=caution):
        assert read_table(tmp_path / "a.csv").to_dict("list") == COLUMNS


@pytest.mark.parametrize(
    "row", ["unknown,1.5,Rome\n", "9,refused,Lyon\n", "?,?,Lyon\n", ",,Rome\n", "9,,\n"]
)
def test_an_odd_row_of_data_is_kept_first_and_last(read, row):
    for content in (HEADER + row + ROWS, HEADER + ROWS + row):
        assert read(content).table.shape == (5, 3)


def test_a_file_without_a_header_keeps_its_first_row(read):
    reading = read("A title\n" + ROWS)
    assert list(reading.table) == ["column 1", "column 2", "column 3"]
    assert (reading.table["column 1"].tolist(), reading.options.header_row) == ([1, 2, 3, 4], 0)
    assert len(read(ROWS + "5,unknown,Lyon\n").table) == 5
    assert len(read("a,b\nc,d\n", header_row=0).table) == 2


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("id,2019,2020,2021\n1,5,6,7\n2,8,9,10\n", ["id", "2019", "2020", "2021"]),
        ("0,1,2\n0.5,6,7\n0.1,8,9\n", ["0", "1", "2"]),
        (",a,b\n0,x,y\n1,z,w\n", ["column 1", "a", "b"]),
        ("a,b\nx,y\nz,w\n", ["a", "b"]),
        ("tags,n\na;b;c;d,1\ne;f;g;h,2\n", ["tags", "n"]),
        ("size, cm;weight, kg\n1,5;2,5\n3,5;4,5\n", ["size, cm", "weight, kg"]),
        ("first name,last name\nAnn Lee,van Dyke\nBo Yu,de Wit\n", ["first name", "last name"]),
        (
            "x,x,x (2),x.1,<b>x</b>\n1,2,3,4,5\n6,7,8,9,0\n",
            ["x", "x (3)", "x (2)", "x.1", "<b>x</b>"],
        ),
        ('"a" "b"\n"r1" 1 2\n"r2" 3 4\n', ["rownames", "a", "b"]),
        ("a\n1\n2\n", ["a"]),
        ("#,n\n#1001,5\n#1002,6\n\n", ["#", "n"]),
    ],
)
def test_names(read, content, names):
    table = read(content).table
    assert (list(table), len(table)) == (names, 2)


def test_quotation_marks_inside_cells(read):
    escaped = '"a" "b"\n1 "say \\"hi there\\""\n2 "x"\n'
    assert read(escaped).table["b"].tolist() == ['say "hi there"', "x"]
    assert read('a\tb\n1\t"Big" Joe\n2\tx\n').table["b"].tolist() == ["Big Joe", "x"]


def test_rows_that_ditto_marks_join_are_pointed_out(read):
    [caution] = read(HEADER + ROWS + '5,1.5,"\n6,2.5,Oslo\n7,3.5,"\n').cautions
    assert "Lines 6 to 8 were read as one row" in caution


def test_options_overrule_the_guesses(read):
    content = "x~y~z\nŁódź~2019~2020\nPłock~1~2\n".encode("cp1250")
    table = read(content, encoding="cp1250", separator="~", header_row=2).table
    assert table.to_dict("list") == {"Łódź": ["Płock"], "2019": [1], "2020": [2]}


def zipped(**members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_zip_of_one_file_is_unpacked(read):
    assert read(zipped(a=HEADER + ROWS)).table.to_dict("list") == COLUMNS


REFUSED = {
    "is empty": b"",
    "is empty, or": " \n\n,,\n",
    "no rows of data": HEADER,
    "Line 6 .* 2 cells .* cut off": HEADER + ROWS + "5,6",
    "Line 6 .* 1 cell ": HEADER + ROWS + "P5",
    "Line 2 .* 4 cells .* quotation marks": HEADER + "0,1,234.5,Lyon\n" + ROWS,
    "3 names, but the rows have 4": HEADER + ROWS.replace(".", ","),
    "Line 6 .*Second wave": HEADER + ROWS + "Second wave\n" + ROWS,
    "Line 6 has a quotation mark": HEADER + ROWS + '5,6.5,"Ly',
    "Line 2 has a quotation mark": HEADER + '0,1,"Lyon\n' + ROWS + '5,6,"Oslo"\n',
    "cut off, damaged": gzip.compress((HEADER + ROWS).encode(), mtime=0)[:-12],
    "not text": np.random.default_rng(0).bytes(5000),
    "not text in": bytes(500),
    "a PDF": b"%PDF-1.7\n",
    "JSON": '[{"a": 1, "b": 2}]',
    "a web page": "<html><table></table></html>",
    "a zip of 2 files": zipped(a="1", b="2"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_unusable_files_get_a_message(read, message):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seperator": ";"}, 'Did you mean "separator"'),
        ({"decimal": "dot"}, "one of point, comma"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"header_row": -1}, "0 or more"),
        ({"header_row": 40}, "Row 40 is empty"),
        ({"sheet": "Data"}, "has no sheet"),
        ({"types": {"dos": "number"}}, 'Did you mean "dose"'),
        ({"types": {"dose": "float"}}, "one of number, category"),
    ],
)
def test_unusable_options_get_a_message(tmp_path, options, message):
    (tmp_path / "a.csv").write_bytes((HEADER + ROWS + "5,1,Köln\n").encode())
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "a.csv", **options)


def test_paths_that_are_no_file_get_a_message(tmp_path):
    for path, message in ((tmp_path, "folder"), (tmp_path / "a", "Cannot open"), (3, "path")):
        with pytest.raises(InputError, match=message):
            read_table(path)


@pytest.mark.parametrize(
    ("limit", "pack", "message"),
    [
        ("MAX_FILE_BYTES", bytes, "larger than the limit"),
        ("MAX_UNPACKED_BYTES", gzip.compress, "unpacks to more"),
        ("MAX_UNPACKED_BYTES", lambda content: zipped(a=content), "unpacks to more"),
        ("MAX_LINE_LENGTH", bytes, "line of 13 characters"),
        ("MAX_ROWS", bytes, "4 rows, and the limit is 2"),
        ("MAX_COLUMNS", bytes, "3 columns"),
        ("MAX_CELLS", bytes, "12 cells"),
    ],
)
def test_limits(read, monkeypatch, limit, pack, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=message):
        read(pack((HEADER + ROWS).encode()))


def test_a_file_of_many_batches_keeps_its_columns_in_step(read):
    rows = "".join(f"{at},{2 * at},{-at}\n" for at in range(70_000))
    expected = np.arange(70_000)[:, None] * [1, 2, -1]
    np.testing.assert_array_equal(read("a,b,c\n" + rows).table, expected)
