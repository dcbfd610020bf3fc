"""Time training and one new trip, on simulated drivers with 100 trips each."""

import os
import time
from functools import partial

import lachesis
from benchmarks.accuracy import drivers_data as data
from benchmarks.harness import median_seconds, peak_memory_mb, show
from benchmarks.speed.options import options_for
from lachesis.analyses.declaration import MODEL
from lachesis.telematics.drivers import fingerprints

DRIVERS = TRIPS_EACH = 100


def main() -> None:
    options = options_for(__doc__, data=False)
    styles = data.simulated_styles(max(options.scaled(DRIVERS), 2), TRIPS_EACH, spread=1, seed=0)

    start = time.perf_counter()
    model = fingerprints.fit(styles, "network")
    rows = [("Train and test the network", time.perf_counter() - start)]
    peak_mb = peak_memory_mb(os.getpid())

    [track] = data.simulated_tracks(1, TRIPS_EACH + 1, spread=1, seed=1)
    label = partial(lachesis.analyze, "driver", track, inputs={MODEL: model.to_table()})
    seconds = median_seconds(label, options.repeats)
    rows.append(("A new trip: its subject's whole track, from fixes to roles", seconds))
    show(f"{styles.height:,} trips; {peak_mb:,.0f} MB at most until trained", ["", "Seconds"], rows)


if __name__ == "__main__":
    main()
