"""A visitor without a browser: a cookie jar that sends what the page's scripts would."""

import json

import requests


def key(component_id):
    if isinstance(component_id, str):
        return component_id
    return json.dumps(component_id, sort_keys=True, separators=(",", ":"))


def components(tree):
    """The properties of every component with an id, anywhere in a callback's answer."""
    if isinstance(tree, dict):
        if "namespace" in tree and "id" in tree.get("props", {}):
            yield tree["props"]
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from components(branch)


class Client(requests.Session):
    def __init__(self, address):
        super().__init__()
        self.address, self.trust_env = address, False

    def request(self, method, url, **options):
        return super().request(method, self.address + url, timeout=60, **options)

    def callbacks(self):
        declared = self.get("/_dash-dependencies").json()
        return [each for each in declared if not each["clientside_function"]]

    def show(self, path, callback=None):
        """The router's answer for an address."""
        callback = callback or next(c for c in self.callbacks() if "..page.children" in c["output"])
        page = {"url": {"id": "url", "pathname": path, "search": ""}}
        return self.call(next(calls(callback, page)))

    def call(self, call):
        return self.post("/_dash-update-component", json=call)


def calls(callback, page):
    """One request for each input that could set the callback off. `page` maps ids to properties."""
    outputs = [] if callback.get("no_output") else callback["output"].strip(".").split("...")
    outputs = [dict(zip(("id", "property"), out.rsplit(".", 1), strict=True)) for out in outputs]
    matched = [
        {name: found[name] for name, part in json.loads(each["id"]).items() if part == ["MATCH"]}
        for each in callback["inputs"]
        if '["MATCH"]' in each["id"]
        for found in _fitting(json.loads(each["id"]), page)
    ]
    for match in {key(each): each for each in matched}.values() or [{}]:
        filled = [_fill(each, page, match, with_value=False) for each in outputs]
        body = {
            "output": callback["output"],
            "outputs": filled[0] if filled and not callback["output"].startswith("..") else filled,
            **{
                part: [_fill(e, page, match) for e in callback[part]]
                for part in ("inputs", "state")
            },
        }
        for group in body["inputs"]:
            for trigger in group if isinstance(group, list) else [group]:
                yield body | {"changedPropIds": [f"{key(trigger['id'])}.{trigger['property']}"]}


def opening_calls(callbacks, page):
    """What a page asks for by itself, once it is drawn."""
    for callback in callbacks:
        ids = [each["id"] for each in callback["inputs"]]
        if not callback["prevent_initial_call"] and all(
            each in page or (each[0] == "{" and _fitting(json.loads(each), page)) for each in ids
        ):
            yield next(calls(callback, page)) | {"changedPropIds": []}


def _fitting(pattern, page):
    return [
        found
        for found in (props["id"] for props in page.values())
        if isinstance(found, dict)
        and found.keys() == pattern.keys()
        and all(isinstance(part, list) or found[name] == part for name, part in pattern.items())
    ]


def _fill(dependency, page, match, with_value=True):
    name = dependency["property"]

    def one(component_id):
        value = page.get(key(component_id), {}).get(name)
        return {"id": component_id, "property": name} | ({"value": value} if with_value else {})

    if not dependency["id"].startswith("{"):
        return one(dependency["id"])
    pattern = {
        n: match.get(n, "") if p == ["MATCH"] else p
        for n, p in json.loads(dependency["id"]).items()
    }
    return (
        [one(each) for each in _fitting(pattern, page)]
        if ["ALL"] in pattern.values()
        else one(pattern)
    )
