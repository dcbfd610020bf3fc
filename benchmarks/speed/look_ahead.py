"""Time one prediction over REST, with a road-learning LSTM that is trained briefly on 100 taxis.

The network is as large as any other's: only its table of cells grows with the data.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

import lachesis
from benchmarks.accuracy.look_ahead import TAXIS
from benchmarks.harness import arguments, median_seconds, show
from tests.rest_client import RestClient
from tests.services import Server, free_port

SUBJECTS = 100
REQUESTS = 50


def timings(rest: RestClient, fixes: pl.DataFrame) -> Iterator[tuple[str, float]]:
    sent = fixes.select(
        pl.col("subject").cast(pl.String),
        pl.col("time").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        *("lon", "lat", "speed_mps", "heading_deg", "occupied"),
    )

    def posting(recent: pl.DataFrame) -> Callable[[], object]:
        body = {"fixes": recent.to_dicts()}
        return lambda: rest.call("POST", rest.root + "forecast/", body)

    start = time.perf_counter()
    posting(sent.tail(10))()
    yield "The first request", time.perf_counter() - start
    subject = rest.call("GET", rest.root + "subjects/")["results"][0]["id"]
    stored = f"{rest.root}forecast/{{}}/?subject={subject}"
    for name, request in {
        "10 recent fixes of one taxi": posting(sent.tail(10)),
        "10 recent fixes of each taxi": posting(sent.group_by("subject").tail(10)),
        "The path from a stored track": lambda: rest.call("GET", stored.format("path")),
        "500 predictions along a stored track": lambda: rest.call("GET", stored.format("track")),
    }.items():
        yield name, median_seconds(request, REQUESTS)


def main() -> None:
    fixes = lachesis.read(arguments(__doc__).data / TAXIS, extras=False)
    fixes = fixes.filter(pl.col("subject").rle_id() < SUBJECTS)
    with TemporaryDirectory() as name, Server(Path(name, "home")) as server:
        rest = RestClient(server.start("--port", str(free_port())), "benchmark")
        rest.ended(rest.send(fixes.write_csv().encode()))
        rest.ended(rest.run("look-ahead", epochs=1, predictor="road_lstm"))
        rows = [(name, seconds * 1000) for name, seconds in timings(rest, fixes)]
        show("Prediction over REST", ["Request", "Milliseconds"], rows)


if __name__ == "__main__":
    main()
