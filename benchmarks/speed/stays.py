"""Time exact stays beside fastmob's on GeoLife, and check the radius rule against trackintel's."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from polars.testing import assert_frame_equal

import lachesis
from benchmarks.harness import (
    ISO,
    LACHESIS,
    SAME_STAYS,
    Rows,
    geolife,
    median_seconds,
    peer_command,
    peer_seconds,
    process_cost,
    show,
)
from benchmarks.speed.options import Options, options_for
from lachesis.tables.fixes import TIME


def in_memory(options: Options, fixes: pl.DataFrame, folder: Path) -> Rows:
    for rows in map(options.scaled, (100_000, 1_000_000)):
        by_subject = fixes.head(rows)
        by_time = by_subject.sort("time", maintain_order=True)
        for order, table in (("subject", by_subject), ("time", by_time)):
            table.write_parquet(source := folder / "fixes.parquet")
            repeats = 5 * options.repeats
            theirs = peer_seconds(options.peers, "stays", "fastmob_in_memory", source, repeats)
            find = partial(lachesis.analyze, "stays", table, **SAME_STAYS)
            ours = median_seconds(partial(find, clean=False), repeats)
            cleaned = median_seconds(find, repeats)
            yield f"{rows:,}", order, theirs * 1e3, ours * 1e3, theirs / ours, cleaned * 1e3


def whole_process(options: Options, fixes: pl.DataFrame, folder: Path) -> Rows:
    settings = [f"--set={name}={value}" for name, value in SAME_STAYS.items()]
    peer, out = partial(peer_command, options.peers, "stays"), folder / "stays.csv"
    for rows in map(options.scaled, (1_000_000, 3 * fixes.height)):
        table = geolife(options.data, rows).cast({"subject": pl.String})
        table.write_csv(folder / "fixes.csv", datetime_format=ISO)
        table.write_parquet(folder / "fixes.parquet")
        for source in (folder / "fixes.csv", folder / "fixes.parquet"):
            ours = [LACHESIS, "analyze", "stays", source, "--out", folder / "out", *settings]
            commands = {
                "fastmob": peer("fastmob_script", source, out),
                "fastmob, pandas": peer("fastmob_pandas_script", source, out),
                "Lachesis": [*ours, "--set=clean=false"],
                "with cleaning": ours,
            }
            costs = {name: process_cost(words, options.repeats) for name, words in commands.items()}
            for name, cost in costs.items():
                ratio = costs["fastmob"].seconds / cost.seconds
                figures = cost.seconds, cost.cpu_seconds, cost.peak_mb, ratio
                yield f"{table.height:,}", source.suffix, name, *figures


def check_radius_rule(options: Options, fixes: pl.DataFrame, folder: Path) -> None:
    source, out = folder / "fixes.parquet", folder / "trackintel.parquet"
    fixes = fixes.head(options.scaled(fixes.height))
    fixes.write_parquet(source)
    subprocess.run(
        peer_command(options.peers, "stays", "trackintel_stays", source, out), check=True
    )
    theirs = pl.read_parquet(out).cast({"start": TIME, "end": TIME})
    ours = lachesis.analyze("stays", fixes, rule="radius", clean=False, **SAME_STAYS)["stays"]
    assert_frame_equal(ours.select(theirs.columns), theirs)
    print(f"The radius rule and trackintel put the same fixes in all {ours.height:,} stays.")


def main() -> None:
    options = options_for(__doc__, peers=True, parts=["memory", "process", "agreement"])
    fixes = geolife(options.data)
    with TemporaryDirectory() as folder:
        given = options, fixes, Path(folder)
        if "memory" in options.only:
            header = ["Fixes", "Ordered by", "fastmob", "Lachesis", "× as fast", "With cleaning"]
            show("In memory, milliseconds", header, in_memory(*given))
        if "process" in options.only:
            header = ["Fixes", "File", "Tool", "Seconds", "CPU seconds", "Peak MB", "× as fast"]
            show("As a whole process", header, whole_process(*given))
        if "agreement" in options.only:
            check_radius_rule(*given)


if __name__ == "__main__":
    main()
