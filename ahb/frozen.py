"""What a frozen dataclass needs so that its contents cannot change either."""

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import pandas as pd

Key = TypeVar("Key")
Value = TypeVar("Value")


class Frozen:
    """Makes the array fields read-only."""

    def __post_init__(self) -> None:
        import numpy as np  # `ahb --help` does without it

        for name in self.__dataclass_fields__:  # type: ignore[attr-defined]
            # A private array may go to numba, which would compile again for a read-only one.
            if isinstance(value := getattr(self, name), np.ndarray) and not name.startswith("_"):
                value.setflags(write=False)


class FrozenDict(dict[Key, Value]):
    """Unlike `MappingProxyType`, it suits `json`, `pickle` and `asdict`."""

    def _refuse(self, *arguments: Any, **options: Any) -> Any:
        raise TypeError("This mapping cannot be changed.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict[Key, Value]]]:
        return type(self), (dict(self),)


class FrozenFrame:
    """A DataFrame field. Each reader gets a lazy copy, so its edits never reach the original."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = f"_{name}"

    def __set__(self, instance: object, frame: "pd.DataFrame") -> None:
        object.__setattr__(instance, self._name, frame.copy(deep=False))

    def __get__(self, instance: object, owner: type) -> "pd.DataFrame":
        return getattr(instance, self._name).copy(deep=False)
