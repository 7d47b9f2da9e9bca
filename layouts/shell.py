"""What surrounds every page: the document and the top bar."""

import json

import dash_mantine_components as dmc
from dash import dcc, html

from ahb.plots.theme import ADAPTER, CONFIG
from layouts.colours import MANTINE_THEME, theme_style
from layouts.pages import PAGES
from layouts.parts import aria, icon
from layouts.view import id_maker

INDEX = (
    '<!DOCTYPE html><html lang="en"><head>{%metas%}<title>{%title%}</title>'
    '<link rel="icon" href="/assets/icons/logo.svg">'
    f"{theme_style()}"
    f"<script>{ADAPTER}ahb.plotConfig = {json.dumps(CONFIG)};</script>"
    "{%css%}</head><body>{%app_entry%}<footer>{%config%}{%scripts%}{%renderer%}</footer>"
    "</body></html>"
)
menu_id = id_maker("menu", "path")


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
        html.Nav(html.Ul(menu), className="menu", **aria(label="Main")),
        dmc.ColorSchemeToggle(
            lightIcon=icon("moon"),
            darkIcon=icon("sun"),
            size="lg",
            **aria(label="Switch between light and dark"),
        ),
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
        theme=MANTINE_THEME,
        defaultColorScheme="auto",
    )
