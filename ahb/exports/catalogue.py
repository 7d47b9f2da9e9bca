"""Everything that can be made from a fit, in one list for Python, the command and the dashboard."""

from dataclasses import dataclass

STYLES = ("full", "brief")  # of the report
_TABLE = ("csv", "xlsx")
_MEDIANS, _BOTH = ("medians",), ("medians", "small_groups")


@dataclass(frozen=True)
class Export:
    label: str
    help: str
    formats: tuple[str, ...]  # file endings; the first is the default
    holds_records: bool = True
    options: tuple[str, ...] = ()

    @property
    def is_for_publication(self) -> bool:
        return "docx" in self.formats

    @property
    def is_for_readers(self) -> bool:
        """Those of a shared link. They find the publication tables in the report."""
        return not self.holds_records and not self.is_for_publication


EXPORTS = {
    "report": Export(
        "Report",
        "The finding, its checks and the methods, in one offline page. Aggregates only.",
        ("html",),
        holds_records=False,
        options=_MEDIANS,
    ),
    "report-pinned": Export(
        "Report with pinned units",
        "The report, with each pinned unit's note and the records of its matches.",
        ("html",),
        options=_MEDIANS,
    ),
    "report-groups": Export(
        "Report with pinned units and their groups",
        "The same, and the records of everyone in the pinned units' boxes.",
        ("html",),
        options=_MEDIANS,
    ),
    "report-all": Export(
        "Report with all units",
        "The report, with the box map, a unit picker and every analysed record.",
        ("html",),
        options=_MEDIANS,
    ),
    "brief": Export(
        "Briefing",
        "One or two printed pages, for a reader who knows no statistics. Aggregates only.",
        ("html",),
        holds_records=False,
    ),
    "brief-pinned": Export(
        "Briefing with pinned units",
        "The briefing, with up to three pinned units beside their matches, and your notes.",
        ("html",),
    ),
    "paper": Export(
        "Methods and both tables",
        "The finding, the methods, the checks, Table 1 and the table of effects.",
        ("docx", "xlsx"),
        holds_records=False,
        options=_BOTH,
    ),
    "table-one": Export(
        "Table 1",
        "Each covariate in each arm, before and after matching, with its SMD.",
        (*_TABLE, "docx"),
        holds_records=False,
        options=_BOTH,
    ),
    "effects-table": Export(
        "Table of effects",
        "Each outcome, unmatched and matched, with differences, ratios and intervals.",
        (*_TABLE, "docx"),
        holds_records=False,
        options=("small_groups",),
    ),
    "rows": Export(
        "Rows with weights",
        "The whole original table, with each row's weight, predictions and effect.",
        _TABLE,
    ),
    "effects": Export(
        "Unit effects",
        "Each matched unit's difference and effect, and the sums behind them.",
        _TABLE,
    ),
    "matches": Export(
        "Units and their matches",
        "One row for each unit and each of its matches, with the weight.",
        _TABLE,
    ),
    "boxes": Export("Box bounds", "Each matched unit's exact bounds.", _TABLE),
    "groups": Export(
        "Units and their groups",
        "One row for each unit and each member of its box. It can be very long.",
        _TABLE,
    ),
    "script": Export(
        "Python script",
        "Runs the analysis again from the .ahb or data file, and checks the numbers.",
        ("py",),
        holds_records=False,
    ),
}
