"""Time training, a correction and one new trip, on simulated drivers with 100 trips each."""

import argparse
import os
import time

import polars as pl

import lachesis
from benchmarks.accuracy import drivers_data as data
from benchmarks.harness import median_seconds, peak_memory_mb, show
from lachesis.analyses.builtin.driver import FIND_ROLES, DriverParams
from lachesis.analyses.declaration import MODEL
from lachesis.tables.labels import LABELS
from lachesis.telematics.drivers import fingerprints

TRIPS_EACH = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trips", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    styles = data.simulated_styles(given.trips // TRIPS_EACH, TRIPS_EACH, spread=1, seed=0)

    start = time.perf_counter()
    model = fingerprints.fit(styles, "network")
    rows = [("Train and test the network", time.perf_counter() - start)]
    peak_mb = peak_memory_mb(os.getpid())

    drives = styles.select("subject", "start", end="start", geometry=pl.lit(None, pl.Binary))
    tables = {
        "drives": drives,
        "fingerprints": fingerprints.apply(model, styles),
        "fingerprint_model": model.to_table(),
        "role_labels": drives.head(1).with_columns(value=pl.lit("driver")).select(LABELS.names()),
    }
    [track] = data.simulated_tracks(1, TRIPS_EACH + 1, spread=1, seed=1)
    reused = {MODEL: model.to_table()}
    for name, work in {
        "Score every trip again after a correction": lambda: FIND_ROLES.run(
            DriverParams(method="style"), tables
        ),
        "A new trip: its subject's whole track, from fixes to roles": lambda: lachesis.analyze(
            "driver", track, inputs=reused
        ),
    }.items():
        rows.append((name, median_seconds(work, given.repeats)))
    show(f"{styles.height:,} trips; {peak_mb:,.0f} MB at most until trained", ["", "Seconds"], rows)


if __name__ == "__main__":
    main()
