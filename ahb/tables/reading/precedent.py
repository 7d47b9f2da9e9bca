"""What the reader made of a file, for a later one that is too short to show it."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ahb.tables.text import code_numbers


@dataclass(frozen=True)
class Precedent:
    """It is about the file, so it stays true when the table is edited. The keys are columns."""

    # By a text file's separator, since a file with another may well have another mark.
    decimals: dict[str, str] = field(default_factory=dict)
    date_orders: dict[str, str] = field(default_factory=dict)
    symbols: dict[str, list[str]] = field(default_factory=dict)  # dropped from numbers, as "kg"
    # The closed ranges that an SPSS file declared. Their ends are text, as JSON has no infinity.
    missing: dict[str, list[tuple[str, str]]] = field(default_factory=dict)

    def date_order(self, column: str) -> str | None:
        """That of the column, or else the one that all the file's dates had."""
        orders = set(self.date_orders.values())
        return self.date_orders.get(column, orders.pop() if len(orders) == 1 else None)

    def missing_ranges(self, column: str) -> list[tuple[float, float]]:
        """Those of numbers."""
        return [
            (float(low), float(high))
            for low, high in self.missing.get(column, ())
            if all(end in ("-inf", "inf") or code_numbers([end]) for end in (low, high))
        ]

    def of_columns(self, columns: Collection[str]) -> "Precedent":
        return replace(
            self,
            date_orders={k: v for k, v in self.date_orders.items() if k in columns},
            symbols={k: v for k, v in self.symbols.items() if k in columns},
            missing={k: v for k, v in self.missing.items() if k in columns},
        )
