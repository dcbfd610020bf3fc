"""Time modes on GeoLife: the whole analysis, and the one step that a correction repeats."""

import polars as pl

import lachesis
from benchmarks.accuracy.modes import prepared
from benchmarks.harness import arguments, median_seconds, show
from lachesis.analyses.builtin.modes import FIND_MODES, ModeParams


def timings(title: str, fixes: pl.DataFrame, repeats: int) -> list[object]:
    tables = prepared(fixes)
    label = tables["stretches"].head(1).select("subject", "start", "end", value=pl.lit("bus"))
    corrected = {**tables, "mode_labels": label}
    whole = median_seconds(lambda: lachesis.analyze("modes", fixes), repeats)
    last = median_seconds(lambda: FIND_MODES.run(ModeParams(), corrected), repeats)
    return [title, f"{fixes.height:,}", whole, last]


def main() -> None:
    options = arguments(__doc__)
    fixes = lachesis.read(options.data / "geolife.zip")
    cases = {
        "One person, no labels": fixes.filter(subject="020").drop("mode"),
        "20 people, no labels": fixes.drop("mode"),
        "20 people, with their labels": fixes,
    }
    show(
        "Modes on GeoLife, from fixes in memory",
        ["Project", "Fixes", "Whole analysis (s)", "After a correction (s)"],
        [timings(title, given, options.repeats) for title, given in cases.items()],
    )


if __name__ == "__main__":
    main()
