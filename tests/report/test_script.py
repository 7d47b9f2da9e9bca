import subprocess
import sys

import pytest
from sklearn.linear_model import Ridge

from tests.invariants import checked_match
from tests.report.planted import planted_result
from tests.studies import mixed_table

NAME, UNIT = 'age""" \\ $roles é', "'\nraise SystemExit(7)\n"


@pytest.fixture
def run(script, tmp_path):
    """Runs a result's script beside its saved file."""

    def run(result, *arguments):
        result.save(tmp_path / "run.ahb")
        return script(result, *arguments)

    return run


def test_the_script_reproduces_a_run_with_supplied_predictions(tmp_path):
    result = planted_result()
    result.save(tmp_path / "run.ahb")
    result.export("script", tmp_path / "run.py")
    done = subprocess.run([sys.executable, tmp_path / "run.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "not fitted again" in done.stdout and "numbers agree" in done.stdout
    line = next(line for line in done.stdout.splitlines() if line.startswith("estimate"))
    assert float(line.split()[1]) == pytest.approx(result.effect.estimate)


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_it_fits_again_from_the_data_and_notices_other_data(run, tmp_path, capsys):
    table, training = (mixed_table(60, seed).rename(columns={"age": NAME}) for seed in (0, 1))
    result = checked_match(
        table, "t", "y", [NAME], training=training, seed=4, estimand="ATC", outcome_unit=UNIT
    )
    other = table.assign(y=table["y"] + table["t"] / 100)
    for name, frame in (("other", other), ("training", training)):
        frame[["t", "y", NAME]].to_parquet(tmp_path / f"{name}.parquet")
    assert run(result) == 2 and "--training" in capsys.readouterr().err
    flag = ["--training", tmp_path / "training.parquet"]
    assert run(result, *flag) == 0
    assert run(result, tmp_path / "other.parquet", *flag) == 1
    assert "DIFFER" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::ahb.MatchWarning")
def test_a_custom_models_predictions_come_from_the_saved_run(run, tmp_path, capsys):
    table = mixed_table(80)
    result = checked_match(table, "t", "y", ["age"], model=Ridge(), preset="published")
    assert run(result) == 0
    table.to_csv(tmp_path / "data.csv", index=False)
    assert run(result, tmp_path / "data.csv") == 2
    assert "Give the .ahb file" in capsys.readouterr().err
