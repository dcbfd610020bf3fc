"""Time exact stays beside fastmob's on GeoLife, and check the radius rule against trackintel's."""

import subprocess
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from polars.testing import assert_frame_equal

import lachesis
from benchmarks.harness import (
    LACHESIS,
    PEERS,
    arguments,
    geolife,
    median_seconds,
    process_cost,
    show,
)
from lachesis.tables.fixes import TIME

PEER = PEERS / "stays.py"
LIMITS = {"roaming_m": 200, "min_duration_s": 1200, "max_gap_s": 10**12}
Rows = Iterator[tuple[object, ...]]


def in_memory(options: Namespace, fixes: pl.DataFrame, folder: Path) -> Rows:
    for rows in (100_000, 1_000_000):
        by_subject = fixes.head(rows)
        by_time = by_subject.sort("time", maintain_order=True)
        for order, table in (("subject", by_subject), ("time", by_time)):
            table.write_parquet(folder / "fixes.parquet")
            repeats = 5 * options.repeats
            command = [options.peers, PEER, "fastmob_in_memory", folder / "fixes.parquet"]
            theirs = float(subprocess.check_output([*command, str(repeats)]))
            find = partial(lachesis.analyze, "stays", table, **LIMITS)
            ours = median_seconds(partial(find, clean=False), repeats)
            cleaned = median_seconds(find, repeats)
            yield f"{rows:,}", order, theirs * 1e3, ours * 1e3, theirs / ours, cleaned * 1e3


def whole_process(options: Namespace, fixes: pl.DataFrame, folder: Path) -> Rows:
    settings = [f"--set={name}={value}" for name, value in LIMITS.items()]
    for table in (fixes.head(1_000_000), geolife(options.data, 3 * fixes.height)):
        table = table.cast({"subject": pl.String})
        table.write_csv(folder / "fixes.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
        table.write_parquet(folder / "fixes.parquet")
        for source in (folder / "fixes.csv", folder / "fixes.parquet"):
            ours = [LACHESIS, "analyze", "stays", source, "--out", folder / "out", *settings]
            commands = {
                "fastmob": [options.peers, PEER, "fastmob_script", source, folder / "stays.csv"],
                "fastmob, pandas": [
                    options.peers,
                    PEER,
                    "fastmob_pandas_script",
                    source,
                    folder / "stays.csv",
                ],
                "Lachesis": [*ours, "--set=clean=false"],
                "with cleaning": ours,
            }
            costs = {name: process_cost(words, options.repeats) for name, words in commands.items()}
            for name, cost in costs.items():
                ratio = costs["fastmob"].seconds / cost.seconds
                figures = cost.seconds, cost.cpu_seconds, cost.peak_mb, ratio
                yield f"{table.height:,}", source.suffix, name, *figures


def check_radius_rule(options: Namespace, fixes: pl.DataFrame, folder: Path) -> None:
    source, out = folder / "fixes.parquet", folder / "trackintel.parquet"
    fixes.write_parquet(source)
    subprocess.run([options.peers, PEER, "trackintel_stays", source, out], check=True)
    theirs = pl.read_parquet(out).cast({"start": TIME, "end": TIME})
    ours = lachesis.analyze("stays", fixes, rule="radius", clean=False, **LIMITS)["stays"]
    assert_frame_equal(ours.select(theirs.columns), theirs)
    print(f"The radius rule and trackintel put the same fixes in all {ours.height:,} stays.")


def main() -> None:
    options = arguments(__doc__)
    if not options.peers:
        raise SystemExit("This benchmark compares with other tools, so it needs --peers.")
    fixes = geolife(options.data)
    with TemporaryDirectory() as folder:
        given = options, fixes, Path(folder)
        header = ["Fixes", "Ordered by", "fastmob", "Lachesis", "× as fast", "With cleaning"]
        show("In memory, milliseconds", header, in_memory(*given))
        header = ["Fixes", "File", "Tool", "Seconds", "CPU seconds", "Peak MB", "× as fast"]
        show("As a whole process", header, whole_process(*given))
        check_radius_rule(*given)


if __name__ == "__main__":
    main()
