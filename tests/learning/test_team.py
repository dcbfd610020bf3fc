import subprocess
import sys

import polars as pl
import pytest

import lachesis
from tests.forecast.town import circling
from tests.services import LACHESIS, free_port

EPOCHS = 3


def test_two_processes_over_parquet_shards_reach_the_error_of_one(tmp_path):
    fixes = circling(vehicles=8, fixes=600)
    (shards := tmp_path / "shards").mkdir()
    for number, track in enumerate(fixes.partition_by("subject")):
        track.write_parquet(shards / f"{number}.parquet")
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--no-python"]
    launcher += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    command = ["analyze", "look-ahead", shards, "--out", tmp_path, "--set", f"epochs={EPOCHS}"]
    said = subprocess.check_output([*launcher, *LACHESIS, *command], text=True, timeout=300)
    assert said.count("predictions.csv") == 1

    def error(scorecard):
        return scorecard.filter(method="Road-learning LSTM")["mean_error_m"].item()

    alone = error(lachesis.analyze("look-ahead", fixes, epochs=EPOCHS)["look_ahead_scorecard"])
    together = error(pl.read_csv(tmp_path / "look_ahead_scorecard.csv"))
    assert together != alone  # Each process drew its own dropout.
    assert together == pytest.approx(alone, rel=0.1)
