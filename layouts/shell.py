"""What surrounds every page: the document, the theme and the top bar."""

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.plots import theme
from layouts.pages import PAGES

# The colours that pages share with figures. assets/base.css has the rest.
_SHARED = ("TREATED", "CONTROL", "INK", "MUTED", "FAINT", "GRID", "PAPER", "ACCENT", "WARNING")
_VARIABLES = "".join(f"--{name.lower()}: {getattr(theme, name)};" for name in (*_SHARED, "FONT"))


def theme_style() -> str:
    return f"<style>:root {{{_VARIABLES}}}</style>"


INDEX = (
    '<!DOCTYPE html><html lang="en"><head>{%metas%}<title>{%title%}</title>'
    '<link rel="icon" href="/assets/icons/logo.svg">'
    f"{theme_style()}"
    "{%css%}</head><body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer>"
    "</body></html>"
)
_ACCENT_SHADES = [
    *("#effaf8", "#d5f1ec", "#abe2da", "#78ccc1", "#47b0a5", "#26938a"),
    *(theme.ACCENT, "#0d635d", "#0f504b", "#0f423f"),
]
_MANTINE_THEME = {
    "fontFamily": theme.FONT,
    "black": theme.INK,
    "colors": {"accent": _ACCENT_SHADES},
    "primaryColor": "accent",
    "defaultRadius": "md",
    "respectReducedMotion": True,
}


def menu_id(path: object) -> dict[str, object]:
    return {"type": "menu", "path": path}


def shell() -> dmc.MantineProvider:
    menu = [
        html.Li(dcc.Link(page.title, href=page.path, id=menu_id(page.path)))
        for page in PAGES
        if page.in_menu
    ]
    brand = [
        html.Img(src="/assets/icons/logo.svg", alt=""),
        html.Strong("AHB"),
        html.Span("Adaptive Hyper-Box matching"),
    ]
    bar = [
        dcc.Link(brand, href="/", className="brand"),
        html.Nav(html.Ul(menu), className="menu", **{"aria-label": "Main"}),  # type: ignore[arg-type]
    ]
    return dmc.MantineProvider(
        [
            dcc.Location("url", refresh="callback-nav"),
            dcc.Store("reload"),
            dcc.Store("shown"),
            html.Header(html.Div(bar, className="bar"), className="top"),
            html.Div(id="app-error", className="app-error"),
            html.Main(
                html.Div("Loading…", className="waiting"),
                id="page",
                tabIndex=-1,
                disable_n_clicks=True,
            ),
        ],
        theme=_MANTINE_THEME,
        forceColorScheme="light",
    )
