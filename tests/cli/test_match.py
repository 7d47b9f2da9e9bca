import json
import os
import subprocess
import sys

import pytest

import ahb
from ahb.cli import main
from tests.invariants import check_invariants, checked_match
from tests.studies import mixed_table

ROLES = ["--treatment", "t", "--outcome", "y", "--covariates", "age, score,city"]


@pytest.fixture
def file(tmp_path):
    mixed_table(100).to_csv(tmp_path / "study.csv", index=False)
    return str(tmp_path / "study.csv")


def test_json_and_the_saved_run_equal_the_api(file, tmp_path, capsys):
    flags = ["--solver", "fast", "--min-matches", "2", "--max-width", "age=6", "--no-adjust"]
    assert main(["match", file, *ROLES, *flags, "--json", "-o", str(tmp_path / "run.ahb")]) == 0
    answer = json.loads(capsys.readouterr().out)
    settings = {"solver": "fast", "min_matches": 2, "max_width": {"age": 6}, "adjust": False}
    expected = checked_match(mixed_table(100), "t", "y", ["age", "score", "city"], **settings)
    for name in ("estimate", "se", "low", "high"):
        assert answer[name] == getattr(expected.effect, name)
    assert [answer["n_treated"], answer["n_control"]] == expected.flow.iloc[-1, :2].tolist()
    saved = ahb.load(tmp_path / "run.ahb")
    check_invariants(saved)
    assert saved.effect == expected.effect


@pytest.mark.parametrize(("typed", "limit"), [("1", 1), ("none", None)])
def test_the_limit_on_conditions_can_be_set_and_lifted(file, tmp_path, typed, limit):
    flags = ["--max-conditions", typed, "--n-matches", "4", "-o", str(tmp_path / "run.ahb")]
    assert main(["match", file, *ROLES, *flags]) == 0
    saved = ahb.load(tmp_path / "run.ahb")
    check_invariants(saved)
    assert (saved.settings.max_conditions, saved.settings.n_matches) == (limit, 4)


def test_reading_options_reach_the_reader(tmp_path, capsys):
    table = mixed_table(100)
    table.loc[:6, "y"] = -99
    table.to_csv(tmp_path / "study.txt", sep=";", decimal=",", index=False)
    flags = ["--separator", "semicolon", "--column-missing", "y=-99", "--types", "age=category"]
    assert main(["match", str(tmp_path / "study.txt"), *ROLES, *flags]) == 0
    assert "of 100 rows (7 missing outcome)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--treatment", "city"], "3 values"),
        (["--outcome", "yy"], '"yy"'),
        (["--time-limit", "3"], "only to the solver milp"),
        (["--solver", "best"], "--solver must be one of"),
        (["--min-matches", "500"], "Lower --min-matches."),
        (["--header-row", "-1"], "--header-row must be a whole number"),
        (["-o", "no/such/folder/run.ahb"], "does not exist"),
        (["-o", "{file}"], "is the data file"),
    ],
)
def test_a_refusal_is_one_message_and_status_2(file, capsys, flags, cause):
    roles = [*ROLES[:-1], "age"]
    assert main(["match", file, *roles, *(flag.format(file=file) for flag in flags)]) == 2
    printed = capsys.readouterr()
    assert printed.out == "" and cause in printed.err and printed.err.count("\n") == 1


def test_a_terminal_gets_a_progress_bar_and_a_pipe_does_not(file):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    command = [sys.executable, "-m", "ahb", "match", file, *ROLES]
    piped = subprocess.run(command, capture_output=True, text=True, check=True)
    assert piped.stderr == "" and "95% interval" in piped.stdout
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal):
        os.close(terminal)
        shown = b""
        while b"Averaging" not in shown:
            shown += os.read(screen, 65536)
    os.close(screen)
    assert b"Fitting the models" in shown
