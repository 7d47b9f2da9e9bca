"""What a real server's pages say, without a browser."""

from tests.browser.client import Client, calls


def owner_of(served):
    client = Client(served.address)
    client.post("/owner", {"token": served.owner_token})
    return client


def runs_page(client):
    listing = next(each for each in client.callbacks() if "runs-list.children" in each["output"])
    answer = client.call(next(calls(listing, {})) | {"changedPropIds": []})
    assert answer.ok and "runs-list" in answer.json()["response"], answer.text
    return answer.text


def pin(client, run, unit, **more):
    return client.post(f"/runs/{run.id}/explore/pins.json", {"unit": unit, **more})
