"""Time one prediction over REST, with a road-learning LSTM that is trained briefly on 100 taxis.

The network is as large as any other's: only its table of cells grows with the data.
"""

import time
from collections.abc import Callable
from functools import partial

import polars as pl

import lachesis
from benchmarks.accuracy.look_ahead import TAXIS
from benchmarks.harness import ISO, Rows, median_seconds, show, wait_until_idle
from benchmarks.serving import Project, serving
from benchmarks.speed.options import options_for

SUBJECTS = 100
REQUESTS = 50


def timings(project: Project, fixes: pl.DataFrame) -> Rows:
    sent = fixes.select(
        pl.col("subject").cast(pl.String),
        pl.col("time").dt.strftime(ISO),
        *("lon", "lat", "speed_mps", "heading_deg", "occupied"),
    )

    def posting(recent: pl.DataFrame) -> Callable[[], object]:
        return partial(project.post, "forecast/", fixes=recent.to_dicts())

    start = time.perf_counter()
    posting(sent.tail(10))()
    yield "The first request", time.perf_counter() - start
    for name, request in {
        "10 recent fixes of one taxi": posting(sent.tail(10)),
        "10 recent fixes of each taxi": posting(sent.group_by("subject").tail(10)),
    }.items():
        yield name, median_seconds(request, REQUESTS)


def main() -> None:
    options = options_for(__doc__)
    fixes = lachesis.read(options.data / TAXIS, extras=False)
    fixes = fixes.filter(pl.col("subject").rle_id() < options.scaled(SUBJECTS))
    with serving() as client:
        project = client.new_project("fleet")
        project.upload(client.parquet(fixes))
        project.run("look-ahead", epochs=1, predictor="road_lstm")
        wait_until_idle()
        rows = [(name, seconds * 1000) for name, seconds in timings(project, fixes)]
    show("Prediction over REST", ["Request", "Milliseconds"], rows)


if __name__ == "__main__":
    main()
