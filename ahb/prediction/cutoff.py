"""How many of a ranked list can be taken."""

from dataclasses import dataclass

from ahb.errors import InputError
from ahb.options import Options, option, specs_of


@dataclass(frozen=True)
class Cutoff(Options):
    """How many can be taken. Without `places` or a `budget`, the list is only ranked."""

    places: int | None = option("Places", "integer", ge=0)
    """How many people can be taken."""
    budget: float | None = option("Budget", "number", ge=0)
    """What can be spent in all. It needs a cost for each person."""
    cost: float | None = option("Cost for each person", "number", ge=0)
    """What each person costs, if all cost the same."""
    cost_column: str | None = option("Column of costs", "column")
    """The list's column with each person's own cost."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.places is not None and self.budget is not None:
            raise InputError("Give `places` or a `budget`, not both.")
        if self.cost is not None and self.cost_column is not None:
            raise InputError("Give `cost` or `cost_column`, not both.")
        if self.budget is not None and not self.has_costs:
            raise InputError(
                "A `budget` needs what each person costs: give `cost` or `cost_column`."
            )

    @property
    def has_costs(self) -> bool:
        return self.cost is not None or self.cost_column is not None

    @property
    def limit(self) -> float | None:
        return self.places if self.budget is None else self.budget


CUTOFF_SPECS = specs_of(Cutoff)
