import pytest

from ahb.errors import InputError
from ahb.server import gate
from ahb.server.options import make_gate, serve_parser, trusted_proxy


def options(*flags):
    return serve_parser().parse_args(flags)


@pytest.mark.parametrize(
    "flags", [("--host", "127.0.0.2"), ("--host", "0.0.0.0"), ("--public-url", "https://a.test")]
)
def test_serving_others_needs_a_long_enough_passcode(flags, tmp_path, monkeypatch):
    monkeypatch.delenv("AHB_PASSCODE", raising=False)
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(InputError, match="needs a passcode"):
        make_gate(options(*flags))
    (file := tmp_path / "passcode").write_text("\n")
    with pytest.raises(InputError, match="at least 8"):
        make_gate(options(*flags, "--passcode-file", str(file)))
    file.write_text("pâté en croûte\n", "utf-8")
    made = make_gate(options(*flags, "--passcode-file", str(file)))
    assert made.try_passcode("pâté en croûte", "") == "right"


def test_forwarded_headers_are_believed_only_behind_a_proxy():
    assert trusted_proxy(options()) is None
    assert trusted_proxy(options("--host", "127.0.0.2")) is None
    assert trusted_proxy(options("--public-url", "https://a.test")) == "127.0.0.1"


def test_guessing_from_many_addresses_is_slowed_for_a_while(monkeypatch):
    door = gate.Gate(passcode="open sesame")
    assert {door.try_passcode("no", str(k)) for k in range(gate.MOST_WRONG_IN_ALL)} == {"wrong"}
    assert door.try_passcode("open sesame", "new") == "wait"
    monkeypatch.setattr(gate, "WINDOW_SECONDS", -1)
    assert door.try_passcode("open sesame", "new") == "right"


def test_another_passcode_voids_the_stamp_and_the_launch_token_works_once():
    door = gate.Gate(passcode="open sesame")
    assert door.stamp("secret") != gate.Gate(passcode="open barley").stamp("secret")
    token = door.single_use_token()
    assert [door.is_owner_token(token) for _ in range(2)] == [True, False]
    assert door.is_owner_token(door.owner_token)
