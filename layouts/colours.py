"""The pages' colours, light and dark. Figures have one look, which assets/base.css turns dark."""

from typing import Any

from ahb.plots import theme

# The dark ones are near what that filter makes of the light ones, so pages and figures agree.
_LIGHT_AND_DARK = {
    "treated": (theme.TREATED, "#e08a45"),
    "control": (theme.CONTROL, "#5fb2e2"),
    "ink": (theme.INK, "#dde3e9"),
    "muted": (theme.MUTED, "#a0aab5"),
    "faint": (theme.FAINT, "#565c63"),
    "gridline": (theme.GRIDLINE, "#2c2f33"),
    "paper": (theme.PAPER, "#1f1f1f"),
    "accent": (theme.ACCENT, "#5fb9b0"),
    "warning": (theme.WARNING, "#dba85f"),
    "canvas": ("#f4f6f8", "#151515"),
    "border": ("#dde3ea", "#373a3e"),
    "danger": ("#b42318", "#f28b82"),
}
DANGER_BUTTON = _LIGHT_AND_DARK["danger"][0]
_ACCENT_SHADES = [
    *("#effaf8", "#d5f1ec", "#abe2da", "#78ccc1", "#47b0a5", "#26938a"),
    *(theme.ACCENT, "#0d635d", "#0f504b", "#0f423f"),
]

MANTINE_THEME: dict[str, Any] = {
    "fontFamily": theme.FONT,
    "black": theme.INK,
    "colors": {"accent": _ACCENT_SHADES},
    "primaryColor": "accent",
    "primaryShade": 6,
    "defaultRadius": "md",
    "respectReducedMotion": True,
}


def theme_style() -> str:
    colours = "".join(
        f"--{name}: light-dark({light}, {dark});" for name, (light, dark) in _LIGHT_AND_DARK.items()
    )
    return f"<style>:root {{{colours}--filled: {theme.ACCENT};--font: {theme.FONT};}}</style>"
