"""Every route and every callback, sent by a stranger and by a reader with another's ids.

Both lists come from the app itself, so a new one is tried without being added here.
"""

import ast
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from flask import Flask

from ahb.exports.catalogue import EXPORTS
from ahb.runs.run import Run
from ahb.runs.shares import revoke, share
from ahb.runs.upload import Upload
from ahb.server.gate import Gate
from callbacks import register
from layouts.pages import RUN_PAGES
from layouts.people.upload import action_id
from tests.browser.client import Client, calls, components, key
from tests.studies import mixed_table, quick_match

ROOT = Path(__file__).parents[2]
NAME, RECORD, NOTE, OUTSIDE = "Zebedee", "QX7-", "Quagga", "kuru"
REFUSED = re.compile("no such (run|upload) for this browser")
ROUTES_WITHOUT_AN_ID = {"/api/requests/<key>", "/api/uploads", "/owner", "/passcode"}
ID_STORES = {"run-id", "choices", "choices-to-read", "choices-to-run", "runs-chosen"}


@pytest.fixture(scope="module")
def saved_run(tmp_path_factory):
    table = mixed_table(80).assign(**{OUTSIDE: lambda t: [f"{OUTSIDE}{k % 2}" for k in t.index]})
    table["id"] = [f"{RECORD}{row}" for row in table.index]
    result = quick_match(table, ["age", "score"], id_column="id", solver="fast", n_jobs=1)
    result.relabel({OUTSIDE: f"Has {OUTSIDE}"})
    result.pin(result.units.index[0], NOTE)
    result.save(path := tmp_path_factory.mktemp("saved") / "run.ahb")
    return path.read_bytes(), table.to_csv(index=False).encode()


@pytest.fixture(scope="module")
def author(server, workspace, saved_run):
    """A visitor with a run and an upload, and all that their pages hold."""
    client = Client(server)
    run_id, upload_id = (
        client.post(f"/api/uploads?name={NAME}.{ending}", data).json()["address"].split("/")[2]
        for ending, data in zip(("ahb", "csv"), saved_run, strict=True)
    )
    run_paths = [f"/runs/{run_id}/{each.path}" for each in RUN_PAGES]
    paths = [*run_paths, f"/data/{upload_id}", "/runs", "/"]
    answers = [client.show(path).json() for path in paths]
    lister = next(each for each in client.callbacks() if "runs-list.children" in each["output"])
    answers.append(client.call(list(calls(lister, {}))[-1]).json())
    page = {key(props["id"]): props | {"n_clicks": 1} for props in components(answers)}
    page["choices"]["data"] |= {"revision": 1, "settings": {"seed": "1"}}
    page["choices-to-run"]["data"] = page["choices"]["data"]
    page["runs-chosen"]["data"] = {"action": "delete-run", "item": run_id}
    page["rename-text"]["value"] = "Renamed"
    page |= {name: {"id": name, "n_clicks": 1} for name in ("job-cancel", "job-restart")}
    page[key(action_id("delete"))] = {"id": action_id("delete"), "n_clicks": 1}
    page["job"] = {"id": "job", "data": {"kind": "match", "stages": []}}
    page["url"] = {"id": "url", "pathname": paths[0], "search": ""}
    run, upload = workspace.find(Run, run_id), workspace.find(Upload, upload_id)
    return SimpleNamespace(client=client, run=run, upload=upload, page=page, paths=paths)


@pytest.fixture(scope="module")
def rules(workspace):
    register(flask := Flask(__name__, static_folder=None), workspace, Gate())
    return list(flask.url_map.iter_rules())


def files(author):
    folders = author.run.folder, author.upload.folder
    return {p: p.is_file() and p.read_bytes() for folder in folders for p in folder.rglob("*")}


def requests_by_id(rules, run_id):
    """A rule with a variable that is not filled in here fails, until it is."""
    for rule in rules:
        if rule.rule in ROUTES_WITHOUT_AN_ID:
            continue
        assert "run_id" in rule.arguments, f"{rule} needs a place in this test"
        exports = [(what, end) for what, each in EXPORTS.items() for end in each.formats]
        for what, ending in exports if "what" in rule.arguments else [("", "")]:
            values = {"run_id": run_id, "what": what, "ending": ending}
            path = rule.build({name: values[name] for name in rule.arguments})[1]
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, f"{path}?unit={RECORD}1", {"unit": f"{RECORD}1", "note": "mine"}


def answers_to_calls(client, author, run_id):
    """For each callback that takes an id, the answers to every way of setting it off."""
    for callback in client.callbacks():
        names = {each["id"] for each in (*callback["inputs"], *callback["state"])}
        sent = [repr(call) for call in calls(callback, author.page)]
        holds_an_id = any(author.run.id in call or author.upload.id in call for call in sent)
        assert holds_an_id or not names & ID_STORES, names
        if holds_an_id:
            bodies = [ast.literal_eval(call.replace(author.run.id, run_id)) for call in sent]
            yield sorted(names), [client.call(body) for body in bodies]


def test_a_stranger_gets_nothing_and_changes_nothing(server, author, rules):
    stranger, before, texts = Client(server), files(author), []
    stranger.post("/api/uploads?name=own.csv", b"a,b\n1,2\n")
    for method, path, form in requests_by_id(rules, author.run.id):
        answer = stranger.request(method, path, data=form)
        assert answer.status_code >= 400 and REFUSED.search(answer.text), path
    for path in author.paths[:-2]:
        assert NAME in author.client.show(path).text
        texts.append(stranger.show(path).text)
        assert REFUSED.search(texts[-1]), path
    tried = list(answers_to_calls(stranger, author, author.run.id))
    assert len(tried) > 25
    for names, answers in tried:
        assert all(answer.ok for answer in answers), names
        texts += [answer.text for answer in answers]
    unrefused = [
        names for names, answers in tried if not any(REFUSED.search(a.text) for a in answers)
    ]
    assert unrefused == []
    lister = next(each for each in stranger.callbacks() if "runs-list.children" in each["output"])
    texts.append(stranger.call(list(calls(lister, {}))[-1]).text)
    assert "own.csv" in texts[-1]
    assert not re.search(f"{NAME}|{RECORD}|{NOTE}|{OUTSIDE}", "".join(texts))
    assert files(author) == before


def test_a_reader_sees_the_analysis_alone_until_the_link_is_revoked(server, author, rules):
    reader, token = Client(server), share(author.run)
    before = files(author)
    assert OUTSIDE in author.client.show(f"/runs/{author.run.id}/subgroups").text
    texts = [reader.show(f"/runs/{token}/{page.path}").text for page in RUN_PAGES]
    assert all(NAME in text for text in texts)
    downloaded = []
    for method, path, form in requests_by_id(rules, token):
        answer = reader.request(method, path, data=form)
        assert method == "GET" or "read-only" in answer.text, path
        if "Content-Disposition" in answer.headers:
            downloaded.append(answer.headers["Content-Disposition"].partition("filename=")[2])
            assert RECORD not in answer.text and NOTE not in answer.text
        texts.append(answer.text)
    assert downloaded == [f"{NAME}-{end}" for end in ("report.html", "brief.html", "script.py")]
    texts += [a.text for _, answers in answers_to_calls(reader, author, token) for a in answers]
    seen = "".join(texts)
    assert RECORD in seen and NOTE in seen
    assert not re.search(f"{OUTSIDE}|{author.run.id}|{author.upload.id}", seen)
    assert files(author) == before

    assert REFUSED.search(reader.show(f"/runs/{author.run.id}/explore").text)
    revoke(author.run)
    assert share(author.run) != token
    assert REFUSED.search(reader.show(f"/runs/{token}/explore").text)
    for method, path, form in requests_by_id(rules, token):
        assert REFUSED.search(reader.request(method, path, data=form).text), path


def test_only_the_access_module_turns_an_id_into_a_run_or_an_upload():
    shortcut = re.compile(
        r"workspace\(\)\.(find|every|unused_uploads|root|queue|add_|import_)|= workspace\(\)$"
        r"|\b(Run|Upload|Job|Workspace|load_fit|find_shared)\(|extensions\[.workspace|@\w*app\.|hooks\.",
        re.MULTILINE,
    )
    sources = [*ROOT.glob("callbacks/**/*.py"), *ROOT.glob("layouts/**/*.py")]
    assert [p.name for p in sources if shortcut.search(p.read_text("utf-8"))] == ["access.py"]
