"""A lesson's controls. Each offers a few fixed values, and keeps the chosen one in the URL."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import html

from layouts.glossary import DEFINITIONS, term
from layouts.parts import div
from layouts.view import View, control_id, id_maker

# A slider whose position counts through a key's choices. assets/learn/learn.js wires it.
slider_id = id_maker("lesson-slider", "key")


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    values: tuple[float | None, ...]  # None is "auto"
    default: float | None
    slow: bool = False  # each value takes new matching, so a drag counts only where it ends

    @property
    def names(self) -> list[str]:
        return ["auto" if value is None else f"{value:g}" for value in self.values]

    def read(self, sent: object) -> Any:
        """The value that the browser named, or the default for anything else."""
        return self.values[self.names.index(sent)] if sent in self.names else self.default

    def slider(self, view: View) -> html.Div:
        names = self.names
        chosen = view.track(self.key, names[self.values.index(self.default)], names)
        slider = dmc.Slider(
            id=slider_id(self.key),
            value=names.index(chosen),
            min=0,
            max=len(names) - 1,
            marks=[{"value": place, "label": name} for place, name in enumerate(names)],
            thumbLabel=self.label,
            updatemode="mouseup" if self.slow else "drag",
            thumbSize=20,
        )
        label = term(self.key, self.label) if self.key in DEFINITIONS else self.label
        return field(label, slider)


@dataclass(frozen=True)
class Choice:
    key: str
    label: str
    options: Mapping[str, str]  # value to label; the first is the default

    def read(self, sent: object) -> str:
        return str(sent) if sent in list(self.options) else next(iter(self.options))

    def buttons(self, view: View) -> dmc.SegmentedControl:
        return dmc.SegmentedControl(color="accent", **self._shared(view))

    def menu(self, view: View) -> html.Div:
        return field(self.label, dmc.Select(allowDeselect=False, **self._shared(view)))

    def _shared(self, view: View) -> dict[str, Any]:
        return {
            "id": control_id(self.key),
            "value": view.track(self.key, self.read(None), list(self.options)),
            "data": [{"value": value, "label": label} for value, label in self.options.items()],
            "size": "md",
            "aria-label": self.label,
        }


def field(label: Any, control: Any) -> html.Div:
    return div("lesson-field", html.Strong(label), control)


def unit_button(view: View) -> dmc.Button:
    """The keyboard's way to what a click on a treated unit does. assets/learn/learn.js wires it."""
    view.track("unit", "")
    return button("Another unit", "another-unit")


def button(text: str, button_id: str, variant: Any = "default", **options: Any) -> dmc.Button:
    return dmc.Button(text, id=button_id, variant=variant, size="md", **options)
