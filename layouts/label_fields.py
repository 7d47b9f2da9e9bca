"""The fields in which labels are typed, for the set-up form and for a finished run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import html

from ahb.roles import LONGEST_LABEL
from ahb.study.labels import NamedLevel
from layouts.parts import div
from layouts.view import id_maker

# Its `key` is a key of `Roles.labels` in hexadecimal, since Dash's ids cannot hold every text.
label_id = id_maker("label", "key")


def label_fields(
    columns: Iterable[str],
    labels: Mapping[str, str],
    levels: Sequence[NamedLevel] = (),
    **options: Any,
) -> html.Div:
    """A field for each of the `columns` and `levels`, filled in from `labels`.

    `levels` come from `named_levels`. An empty field shows what is written without a label.
    The `options` go to each input.
    """

    def field(key: str, title: str, unlabelled: str) -> dmc.TextInput:
        return dmc.TextInput(
            id=label_id(key.encode().hex()),
            label=html.Bdi(title),
            placeholder=unlabelled,
            value=labels.get(key, ""),
            inputProps={"maxLength": LONGEST_LABEL, "dir": "auto"},
            **options,
        )

    fields = [field(name, name, name) for name in dict.fromkeys(columns)]
    fields += [field(e.key, f"{e.part}: {e.column} = {e.level}", e.unlabelled) for e in levels]
    return div("label-fields", *fields)


def typed_labels(fields: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """From the entry for `label_id(ALL)` in `ctx.inputs_list` or `ctx.states_list`.

    An emptied field gives an empty text, which hides the label that the table came with.
    """
    return {bytes.fromhex(each["id"]["key"]).decode(): each.get("value") or "" for each in fields}
