"""The state of a page that lives in the URL's query. assets/view.js keeps the two in step."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dash import dcc


def id_maker(kind: str, *keys: str) -> Callable[..., dict[str, Any]]:
    """Makes Dash's pattern-matching ids of one `type`, from a value for each key."""
    return lambda *values: {"type": kind, **dict(zip(keys, values, strict=True))}


# The store whose `data` is a key's current value.
view_id = id_maker("view", "key")
rule_id = id_maker("view-rule", "key")
# An input with this id shows a key's value, and writes the user's choice to the URL.
control_id = id_maker("view-control", "key")


class View:
    def __init__(self, query: Mapping[str, str]) -> None:
        self.query = query
        self.stores: list[dcc.Store] = []

    def track(self, key: str, default: str, choices: Sequence[str] | None = None) -> str:
        """Follow a key of the query from now on, and return its present value."""
        value = self.query.get(key, default)
        value = value if choices is None or value in choices else default
        rule = {"key": key, "default": default, "choices": choices}
        self.stores += [dcc.Store(view_id(key), data=value), dcc.Store(rule_id(key), data=rule)]
        return value
