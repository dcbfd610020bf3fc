"""Score default stop detection against diaries, and show what it finds at other fix rates."""

import argparse
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import lachesis
from benchmarks.harness import show
from lachesis.tables.fixes import TIME

DETECTORS: dict[str, tuple[str, dict]] = {
    "stays": ("stays", {}),
    "stays, not cleaned": ("stays", {"clean": False}),
    "stays, radius rule": ("stays", {"rule": "radius"}),
    "DDB-SMoT": ("smot", {}),
    "DB-SMoT": ("smot", {"variant": "db"}),
}
UNLABELLED = {
    "buffalo": "wildlife/movebank/kruger_buffalo.csv.gz",
    "brown bears": "wildlife/collars/brown_bears_sweden.csv",
    "fishers": "wildlife/movebank/fishers_eobs.csv.gz",
    "pumas": "wildlife/truth/puma_argentina_2015_fixes.csv.gz",
    "taxis": "fleet/shanghai_taxi_2007_dev.parquet",
}


def labelled(data: Path) -> dict[str, pl.DataFrame]:
    """Every row of each set, with the truth in `stopped`."""

    def member(archive: str, name: str) -> pl.DataFrame:
        with zipfile.ZipFile(data / "stops" / archive) as files:
            return pl.read_csv(files.read(name), try_parse_dates=True)

    position = {"lon": pl.col("longitude"), "lat": pl.col("latitude")}
    diaries = member("cbs_ssi_diary_dev.zip", "fixes.csv").select(
        subject="user_id", time="timestamp", stopped="stop", **position
    )
    stop_go = member("stopgo_example.zip", "preprocessed_example.csv").select(
        subject=pl.lit("phone"), time="ts", stopped=pl.col("diary_label") == "stop", **position
    )
    return {"CBS diaries": diaries, "Stop & Go": stop_go}


def inside_a_stay(fixes: pl.DataFrame, stays: pl.DataFrame) -> pl.DataFrame:
    return (
        fixes.cast({"subject": pl.String, "time": TIME})
        .sort("subject", "time")
        .join_asof(stays, left_on="time", right_on="start", by="subject", check_sortedness=False)
        .with_columns(found=(pl.col("time") <= pl.col("end")).fill_null(False))
    )


def f1(scored: pl.DataFrame) -> tuple[float, str]:
    """Per-fix F1 for "stopped", with a 95% interval from resampling whole hours."""
    hours = (
        scored.group_by("subject", pl.col("time").dt.truncate("1h"), maintain_order=True)
        .agg(
            hits=2 * (pl.col("found") & pl.col("stopped")).sum(),
            claims=pl.col("found").sum() + pl.col("stopped").sum(),
        )
        .select("hits", "claims")
        .to_numpy()
    )
    hits, claims = np.random.default_rng(0).choice(hours, (1000, len(hours))).sum(axis=1).T
    low, high = np.nanquantile(hits / np.where(claims, claims, np.nan), [0.025, 0.975])
    return hours[:, 0].sum() / hours[:, 1].sum(), f"{low:.3f}–{high:.3f}"


def scores(data: Path) -> Iterator[tuple[object, ...]]:
    for name, fixes in labelled(data).items():
        yield name, "everything a stop", *f1(fixes.with_columns(found=True)), ""
        for detector, (analysis, params) in DETECTORS.items():
            stays = lachesis.analyze(analysis, fixes.drop("stopped"), **params)["stays"]
            yield name, detector, *f1(inside_a_stay(fixes, stays)), stays.height


def findings(data: Path) -> Iterator[tuple[object, ...]]:
    for name, path in UNLABELLED.items():
        fixes = lachesis.read(data / path, extras=False, timezone="UTC")
        for analysis in ("stays", "smot"):
            stays = lachesis.analyze(analysis, fixes)["stays"]
            typical = stays.select(pl.col("duration_s") / 60, "radius_m").median().row(0)
            yield name, analysis, stays.height, f"{stays['fixes'].sum() / len(fixes):.0%}", *typical


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds stops/, wildlife/ and fleet/")
    data = parser.parse_args().data
    show("Per-fix scores", ["Data", "Detector", "F1", "95% interval", "Stops"], scores(data))
    header = ["Data", "Analysis", "Stops", "Fixes inside", "Median minutes", "Median radius, m"]
    show("Tracks with no labels", header, findings(data))


if __name__ == "__main__":
    main()
