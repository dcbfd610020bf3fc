"""Live ingest on a real server: throughput, how far alerts lag, and storage after a day."""

import json
import statistics
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
import polars as pl
import psycopg2

from benchmarks.harness import Rows, show
from benchmarks.serving import Project, serving
from benchmarks.speed.options import options_for
from lachesis.simulate.fleet import MONDAY, delivery_fleet
from tests.services import wait_for

VEHICLES, BATCH_FIXES = 2_000, 500
STREAM_S, POSTS_A_DAY = 40, 2_880


class Device:
    def __init__(self, project: Project, **key: Any) -> None:
        self.client = project.client
        self.headers = {"Authorization": f"Bearer {project.post('device-keys/', **key)['key']}"}

    def post(self, path: str, body: str) -> None:
        self.client.call("POST", self.client.server.url + path, data=body, headers=self.headers)

    def send(self, fixes: pl.DataFrame) -> None:
        self.post("/api/v1/live/", f'{{"fixes": {fixes.write_json()}}}')


def stream(project: Project, seconds: int) -> Rows:
    """2,000 vehicles each send a fix a second, and are judged with a road-learning LSTM.

    Each second one more of them stops, and the time until its alert is taken.
    """
    history = delivery_fleet(vans=4, days=8, diversions=0).fixes
    project.upload(project.client.parquet(history))
    project.run("look-ahead", predictor="road_lstm", epochs=1)
    project.client.call("PATCH", project.api + "watch/", json={"long_stop_s": 20})
    gateway, vehicle = Device(project, name="gateway", gateway=True), np.arange(VEHICLES)
    began = MONDAY + timedelta(days=9)

    def fixes_at(second: int) -> pl.DataFrame:
        # Vehicle n goes 25 m a second until second n + 1, and stands from then on.
        east_m = 25 * np.minimum(second, vehicle + 1) + 37 * (vehicle % 50)
        return pl.DataFrame(
            {"subject": [f"Truck {each}" for each in vehicle], "lon": 6 + east_m / 67_800}
        ).with_columns(
            lat=52 + vehicle // 50 * 0.01, time=(began + timedelta(seconds=second)).timestamp()
        )

    gateway.send(fixes_at(0))
    wait_for(lambda: project.get("subjects/?limit=1")["count"] > VEHICLES)
    time.sleep(5)
    watcher = project.client.server.main_process("watch")
    cpu_s = sum(watcher.cpu_times()[:2])
    sent, posting_s, start = {}, 0.0, time.time()
    for second in range(1, seconds + 1):
        time.sleep(max(start + second - time.time(), 0))
        for batch in fixes_at(second).iter_slices(BATCH_FIXES):
            before = time.time()
            gateway.send(batch)
            posting_s += time.time() - before
            sent.update({(name, second): before for name in batch["subject"]})
    held_s = max(time.time() - start - 1, seconds)
    time.sleep(5)

    cpu_s = sum(watcher.cpu_times()[:2]) - cpu_s

    lags = []
    for alert in project.get("alerts/?live=true&limit=10000")["results"]:
        second = int((datetime.fromisoformat(alert["time"]) - began).total_seconds())
        created = datetime.fromisoformat(alert["created"]).timestamp()
        lags.append(created - sent[alert["subject_name"], second])
    before = time.time()
    exported = pl.read_parquet(BytesIO(project.get("fixes/?format=parquet")))
    yield "Fixes a second, held for the run", len(sent) / held_s
    yield "Fixes a second while posting, one batch at a time", len(sent) / posting_s
    yield "Fixes lost", len(sent) + VEHICLES + history.height - exported.height
    yield "Alerts", len(lags)
    yield "Seconds from a fix to its alert: median", statistics.median(lags)
    yield "Seconds from a fix to its alert: most", max(lags)
    yield "The watcher's CPU seconds for each second of fixes", cpu_s / seconds
    yield "Seconds to file and export them all", time.time() - before


def day_of_posts(project: Project, interval_s: int) -> Rows:
    """One phone, a post for each fix, filed after each two hours of its day."""
    phone, random = Device(project, name="phone"), np.random.default_rng(0)
    began, count = int(datetime.now(UTC).timestamp()) - 86_400, 86_400 // interval_s
    walk = (np.array([5.6, 52.4]) + random.normal(0, 3e-4, (count, 2)).cumsum(0)).round(7)
    posting_s = []
    for at, (lon, lat) in enumerate(walk.tolist(), 1):
        readings = dict(
            zip(("acc", "alt", "vel", "cog"), random.integers(3, 60, 4).tolist(), strict=True)
        )
        fix = {"_type": "location", "tst": began + at * interval_s, "lon": lon, "lat": lat}
        before = time.perf_counter()
        phone.post("/live/owntracks", json.dumps(fix | readings))
        posting_s.append(time.perf_counter() - before)
        if at * interval_s % 7_200 < interval_s or at == count:
            # An export files what waits, as the clock would have.
            project.get("fixes/?format=csv&until=2000-01-01T00:00Z")
    where = {
        "host": str(project.client.server.home.database),
        "user": "lachesis",
        "dbname": "lachesis",
    }
    with closing(psycopg2.connect(**where)) as database:
        cursor = database.cursor()
        cursor.execute(
            """SELECT count(*), sum(fixes), sum(pg_column_size(chunk.*)) FROM tracks_chunk AS chunk
            JOIN tracks_series AS series ON series.id = series_id WHERE series.name = 'phone'"""
        )
        chunks, fixes, size = cursor.fetchone()
    yield "Milliseconds for a one-fix post", 1_000 * statistics.median(posting_s)
    yield "Posts, and fixes stored", f"{count:,}, {fixes:,}"
    yield "Chunks", chunks
    yield "Bytes a fix, with four readings", size / fixes


def main() -> None:
    options = options_for(__doc__, data=False, parts=["stream", "day"])
    parts = {
        "stream": partial(stream, seconds=max(options.scaled(STREAM_S), 25)),
        "day": partial(day_of_posts, interval_s=86_400 // options.scaled(POSTS_A_DAY)),
    }
    for name in options.only:
        with serving() as client:
            rows = parts[name](client.new_project("fleet"))
            show(f"Simulated live fixes: {name}", ["Measure", "Value"], rows)


if __name__ == "__main__":
    main()
