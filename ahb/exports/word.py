"""A paper as a Word document, with real tables that fit an A4 page."""

from copy import deepcopy
from datetime import UTC, datetime
from typing import Any, BinaryIO

from ahb.exports.writers import printable
from ahb.report.paper import Paper
from ahb.report.printed import PrintedTable, Row

# Lengths are in points.
_PAGE, _MARGIN = (595, 842), 54
_TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN
_FONT, _TEXT_SIZE, _TABLE_SIZE = "Times New Roman", 10.5, 9
_LETTER, _PADDING, _INDENT = 0.48 * _TABLE_SIZE, 3, 9
_LEAST_STUB, _MOST_TITLE_LETTERS = 115, 14


def write_word(paper: Paper, file: BinaryIO) -> None:
    import docx  # few runs need it

    document = docx.Document()
    _set_up(document, printable(paper.title or paper.tables[0].caption))
    if paper.title:
        document.add_paragraph(printable(paper.title), "Title")
    for heading, paragraphs in paper.sections:
        document.add_heading(heading)
        for text in paragraphs:
            document.add_paragraph(printable(text))
    for place, table in enumerate(paper.tables):
        caption = document.add_paragraph(printable(table.caption), "Caption")
        caption.paragraph_format.page_break_before = bool(paper.sections or place)
        _add_table(document, table)
        for note in table.notes:
            document.add_paragraph(printable(note), "Table Note")
    document.save(file)


def _set_up(document: Any, title: str) -> None:
    from docx.enum.style import WD_STYLE_TYPE
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.shared import Pt, RGBColor

    about, [page], styles = document.core_properties, document.sections, document.styles
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = map(Pt, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(_MARGIN)
    page.footer_distance = Pt(_MARGIN / 2)
    for name in ("Table Label", "Table Level", "Table Figure", "Table Note"):
        styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    looks = {  # the size, and the space before and after
        "Normal": (_TEXT_SIZE, 0, 6),
        "Title": (16, 0, 10),
        "Heading 1": (12, 10, 4),
        "Caption": (_TEXT_SIZE, 0, 6),
        "Table Label": (_TABLE_SIZE, 1, 1),
        "Table Level": (_TABLE_SIZE, 1, 1),
        "Table Figure": (_TABLE_SIZE, 1, 1),
        "Table Note": (_TABLE_SIZE, 4, 0),
    }
    for name, (size, before, after) in looks.items():
        font, shape = styles[name].font, styles[name].paragraph_format
        # The template's own fonts and rule would win over these.
        for old in styles[name].element.xpath("w:rPr/w:rFonts | w:pPr/w:pBdr"):
            old.getparent().remove(old)
        font.name, font.size, font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        shape.space_before, shape.space_after, shape.line_spacing = Pt(before), Pt(after), 1
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Table Level"].paragraph_format.left_indent = Pt(_INDENT)
    [footer] = page.footer.paragraphs
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    styles["Table Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(_xml('<w:fldSimple {} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>'))


def _add_table(document: Any, table: PrintedTable) -> None:
    from docx.shared import Pt

    widths = _widths(table)
    made = document.add_table(0, len(widths))
    made.autofit = False
    for column, width in zip(made.columns, widths, strict=True):
        column.width = Pt(width)
    sides = (f'<w:{side} w:w="{20 * _PADDING}" w:type="dxa"/>' for side in ("left", "right"))
    layout = made._tbl.tblPr.xpath("w:tblLayout")[0]
    layout.addprevious(_xml(f"<w:tblBorders {{}}>{_rule('top')}{_rule('bottom')}</w:tblBorders>"))
    layout.addnext(_xml(f"<w:tblCellMar {{}}>{''.join(sides)}</w:tblCellMar>"))
    if table.spans:
        _add_header(made, [("", 1), *table.spans])
    _add_header(made, [(title, 1) for title in (table.stub, *table.titles)])

    # python-docx takes milliseconds for a row, so each kind is made once and then copied.
    patterns: dict[tuple[bool, ...], Any] = {}
    for place, row in enumerate(table.rows):
        # A heading stays with its first level, and the last row with the notes.
        stays = not row.cells or place == len(table.rows) - 1
        if (kind := (row.indented, bool(row.cells), stays)) not in patterns:
            patterns[kind] = _pattern(made, row, stays)
        copy = deepcopy(patterns[kind])
        figures = map(_broken, row.cells, widths[1:])
        for run, text in zip(copy.xpath(".//w:r"), (printable(row.label), *figures), strict=True):
            _fill(run, text)
        made._tbl.append(copy)


def _add_header(made: Any, titles: list[tuple[str, int]]) -> None:
    """It repeats on each page. Each title spans a number of columns."""
    from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT

    row, start = made.add_row(), 0
    row._tr.get_or_add_trPr().extend([_xml("<w:cantSplit {}/>"), _xml("<w:tblHeader {}/>")])
    cells = row.cells
    for title, span in titles:
        cell = cells[start].merge(cells[start + span - 1]) if span > 1 else cells[start]
        [paragraph] = cell.paragraphs
        paragraph.style = "Table Figure" if start else "Table Label"
        paragraph.paragraph_format.keep_with_next = True
        paragraph.add_run(printable(title)).bold = True
        if title:
            rule = _xml(f"<w:tcBorders {{}}>{_rule('bottom')}</w:tcBorders>")
            cell._tc.get_or_add_tcPr().append(rule)
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
        start += span


def _pattern(made: Any, like: Row, stays: bool) -> Any:
    """A row with an empty run in each cell. A heading has one cell, across the table."""
    row = made.add_row()
    row._tr.get_or_add_trPr().append(_xml("<w:cantSplit {}/>"))
    cells = row.cells if like.cells else [row.cells[0].merge(row.cells[-1])]
    for place, cell in enumerate(cells):
        [paragraph] = cell.paragraphs
        label = "Table Level" if like.indented else "Table Label"
        paragraph.style = "Table Figure" if place else label
        paragraph.paragraph_format.keep_with_next = stays or None
        paragraph.add_run()
    made._tbl.remove(row._tr)
    return row._tr


def _fill(run: Any, text: str) -> None:
    for place, line in enumerate(text.split("\n")):
        if place:
            run.add_br()
        run.add_t(line)


def _widths(table: PrintedTable) -> list[float]:
    """The labels get what the figures leave. If that is too little, figures take two lines."""
    columns = [*zip(*(row.cells for row in table.rows if row.cells), strict=True)]
    for split in (False, True):
        widths = []
        for title, cells in zip(table.titles, columns, strict=True):
            parts = (part for cell in cells for part in (cell.split(" (") if split else [cell]))
            letters = max(*map(len, parts), min(len(title) + 2, _MOST_TITLE_LETTERS)) + split
            widths.append(letters * _LETTER + 2 * _PADDING)
        if sum(widths) <= _TEXT_WIDTH - _LEAST_STUB:
            break
    longest = max(len(row.label) for row in table.rows if row.cells) * _LETTER + 2 * _INDENT
    stub = max(_LEAST_STUB, min(longest, _TEXT_WIDTH - sum(widths)))
    if (room := _TEXT_WIDTH - stub) < sum(widths):
        # The widest columns wrap further. A narrow one would break inside a number.
        narrow = [width for width in widths if width < room / len(widths)]
        widths = [
            min(width, (room - sum(narrow)) / (len(widths) - len(narrow))) for width in widths
        ]
    return [stub, *(width * room / sum(widths) for width in widths)]


def _broken(figure: str, width: float) -> str:
    """Before its bracket, if it needs two lines."""
    text = printable(figure)
    return text if len(text) * _LETTER + 2 * _PADDING <= width + 1 else text.replace(" (", "\n(", 1)


def _rule(side: str) -> str:
    return f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="000000"/>'


def _xml(markup: str) -> Any:
    """`{}` marks where the namespace is declared. No user's text comes through here."""
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls

    return parse_xml(markup.format(nsdecls("w")))
