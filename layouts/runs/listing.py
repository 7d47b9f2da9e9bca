"""The runs by question, the jobs under way, and the uploads that no run uses."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from dash import dcc, html

from ahb.errors import InputError
from ahb.plots.forests import runs_plot
from ahb.runs.damage import damaged_parts
from ahb.runs.jobs import Status
from ahb.runs.run import Run
from ahb.runs.shares import share_token
from ahb.runs.summary import Summary, differences, summarise
from ahb.runs.upload import Upload
from layouts.addresses import run_address, setup_address
from layouts.parts import aria, card, div, drawn, icon, unbroken
from layouts.run_header import created_words, damage_words
from layouts.view import id_maker

_MOST_PLOTTED = 30
_STOPPED = {"failed": "Failed", "cancelled": "Cancelled", "new": "Not started", "done": "Failed"}
action_id = id_maker("run-action", "action", "item")


def listing(
    runs: Sequence[Run], uploads: Sequence[Upload], foreign: Collection[str]
) -> list[html.Section]:
    """`runs` come oldest first. `foreign` are the ids of what other browsers made."""
    questions: dict[tuple[str, ...], list[Summary]] = defaultdict(list)
    under_way, stopped = [], []
    for run in reversed(runs):
        under_way += [
            (status.place, _job_row(run, job.kind, status, foreign))
            for job in run.jobs()
            if (status := job.status()).state == "running"
        ]
        if run.finished:
            try:
                summary = summarise(run)
                questions[summary.question].append(summary)
            except InputError as refusal:
                stopped.append(
                    _run_row(run, foreign, html.Strong("Cannot be opened"), str(refusal))
                )
        elif (status := run.job().status()).state != "running":
            stopped.append(
                _run_row(run, foreign, html.Strong(_STOPPED[status.state]), status.message)
            )
    sections = [
        _section(
            "In progress",
            "One job works per core, and the others wait their turn.",
            [row for _, row in sorted(under_way, key=lambda pair: pair[0])],
        ),
        _section("Without a result", "Open one to run it again.", stopped),
        *(_question(k, group, foreign) for k, group in enumerate(questions.values())),
        _section(
            "Uploads without a run",
            "These files stay in the workspace until you delete them.",
            [_upload_row(upload, foreign) for upload in reversed(uploads)],
        ),
    ]
    return [section for section in sections if section is not None] or [_nothing_yet()]


def _question(number: int, group: list[Summary], foreign: Collection[str]) -> html.Section:
    first, rows, estimates = group[-1], [], []
    for summary in group:
        show, name, effect = summary.show, summary.run.name, summary.effect
        changes = "; ".join(differences(summary, first)) or "Same data and settings as the earliest"
        if summary is first:
            changes = "The earliest: " * (len(group) > 1) + first.outline
        size, interval = show(effect.estimate, True), show.interval(effect.low, effect.high)
        result = [html.Strong(size), html.Span(unbroken(interval), className="label")]
        rows.append(_run_row(summary.run, foreign, result, changes))
        estimates.append((name, changes, effect, f"{size} ({interval})"))
    newest = group[0]
    title, lead, figure = f"The effect of {newest.treatment} on {newest.outcome}", "", None
    if len(group) > 1:
        lead = f"{len(group):,} runs, newest first, each with how it differs from the earliest."
        lead += f" The newest {_MOST_PLOTTED} are plotted." * (len(group) > _MOST_PLOTTED)
        forest = runs_plot(estimates[:_MOST_PLOTTED], newest.outcome)
        figure = drawn(f"runs-plot-{number}", f"{title}, by run", forest)
    return card(title, figure, html.Ul(rows, className="run-rows"), lead=lead)


def _section(title: str, lead: str, rows: list[html.Li]) -> html.Section | None:
    return card(title, html.Ul(rows, className="run-rows"), lead=lead) if rows else None


def _run_row(run: Run, foreign: Collection[str], result: Any, note: str) -> html.Li:
    actions = [
        _button("Rename", "rename", run),
        _button("Rerun with changes", "rerun", run),
        _button("Delete", "delete-run", run),
    ]
    return _row(run, run_address(run), foreign, result, note, actions)


def _job_row(run: Run, kind: str, status: Status, foreign: Collection[str]) -> html.Li:
    state = f"Waiting, number {status.place}" if status.place else "Working"
    note = kind.capitalize() + f": {status.stage}" * bool(status.stage)
    cancel = _button("Cancel", f"cancel-{kind}", run)
    return _row(run, run_address(run), foreign, html.Strong(state), note, [cancel])


def _upload_row(upload: Upload, foreign: Collection[str]) -> html.Li:
    try:
        size = upload.source.stat().st_size
        text = f"{size / 1e6:,.1f} MB" if size > 1e5 else "Under 0.1 MB"
    except OSError:
        text = "Example" if upload.example else "No file"
    delete = _button("Delete", "delete-upload", upload)
    return _row(upload, setup_address(upload), foreign, text, "", [delete])


def _row(
    item: Run | Upload,
    address: str,
    foreign: Collection[str],
    result: Any,
    note: str,
    actions: list[html.Button],
) -> html.Li:
    facts = [created_words(item)]
    if item.id in foreign:
        facts.append("From another browser")
    if isinstance(item, Run) and share_token(item):
        facts.append("Shared by link")
    damaged = damaged_parts(item) if isinstance(item, Run) else ["record"] * item.record.damaged
    heading = [
        dcc.Link(item.name, href=address),
        html.Span(" · ".join(facts), className="label"),
        div("damaged", icon("warning"), damage_words(damaged)) if damaged else None,
    ]
    return html.Li(
        [
            html.Div(heading),
            html.Div(result, className="result"),
            html.Div(note, className="note"),
            html.Div(actions, className="actions"),
        ]
    )


def _button(text: str, action: str, item: Run | Upload) -> html.Button:
    style = "button quiet" + " danger" * action.startswith("delete")
    label = aria(label=f"{text}: {item.name}")
    return html.Button(text, id=action_id(action, item.id), className=style, **label)


def _nothing_yet() -> html.Section:
    way_on: list[Any] = [dcc.Link("Start a new analysis", href="/"), ", or import an .ahb file."]
    return card("No runs yet", html.P(way_on))
