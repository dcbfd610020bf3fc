"""Some subjects' fixes in one memory-mapped file, twice: as tracks, and in spatial order."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from lachesis.geodesy import distance_m
from lachesis.maps.plane import Units, interleave, project
from lachesis.places.moves import default_gaps_s
from lachesis.tables.tracks import bounds

_COLUMNS = ("time", "x", "y", "speed", "label")


@dataclass(frozen=True)
class Track:
    """One subject's fixes in time order. Times are microseconds."""

    time: NDArray[np.int64]
    x: Units
    y: Units
    speed: NDArray[np.float32]  # in m/s, over the step that ends at the fix
    label: NDArray[np.uint16]  # 0 for none, else one more than its place in `labels`
    labels: list[str]
    gap: int  # a longer step is a break in recording

    def between(self, start: int, end: int) -> "Track":
        rows = slice(*self.time.searchsorted([start, end]))
        columns = self.time[rows], self.x[rows], self.y[rows], self.speed[rows], self.label[rows]
        return Track(*columns, self.labels, self.gap)


def to_tracks(fixes: pl.DataFrame) -> Iterator[tuple[str, Track]]:
    """Each subject's track, from arranged fixes."""
    if fixes.is_empty():
        return
    time = fixes["time"].to_physical().to_numpy()
    lon, lat = fixes["lon"].to_numpy(), fixes["lat"].to_numpy()
    x, y = project(lon, lat)
    gaps = default_gaps_s(fixes).iter_rows()
    for (subject, gap_s), span in zip(gaps, pairwise(bounds(fixes)), strict=True):
        rows = slice(*span)
        label, labels = np.zeros(span[1] - span[0], np.uint16), []
        if "mode" in fixes.columns:
            modes = fixes["mode"][rows].cast(pl.String)
            labels = modes.drop_nulls().unique().sort().head(2**16 - 1).to_list()
            codes = modes.cast(pl.Enum(labels), strict=False).to_physical().cast(pl.UInt16)
            label = (codes + 1).fill_null(0).to_numpy()
        speed = _speeds(time[rows], lon[rows], lat[rows])
        yield subject, Track(time[rows], x[rows], y[rows], speed, label, labels, int(gap_s * 1e6))


@njit(cache=True, nogil=True)
def _speeds(time: np.ndarray, lon: np.ndarray, lat: np.ndarray) -> NDArray[np.float32]:
    speed = np.zeros(len(time), np.float32)
    for at in range(1, len(time)):
        step_us = time[at] - time[at - 1]
        if step_us > 0:
            speed[at] = distance_m(lon[at - 1], lat[at - 1], lon[at], lat[at]) / step_us * 1e6
    return speed


class Shard:
    def __init__(self, path: Path) -> None:
        batch = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
        columns = {name: batch[name].to_numpy() for name in batch.schema.names}
        about = json.loads(batch.schema.metadata[b"lachesis"])
        # What each track was made from, in words of the caller's choosing.
        self.versions: dict[str, str] = about["versions"]
        self.tracks: dict[str, Track] = {}
        for subject, start, end, labels, gap in about["tracks"]:
            time, x, y, speed, label = (columns[name][start:end] for name in _COLUMNS)
            self.tracks[subject] = Track(time, x, y, speed, label, labels, gap)
        # In the order of `code`. `member` is the subject's place in `tracks`.
        self.code, self.member = columns["code"], columns["member"]
        self.time, self.speed = columns["time_by_code"], columns["speed_by_code"]


def write_shard(path: Path, tracks: Mapping[str, Track], versions: Mapping[str, str]) -> None:
    """Readers of the file that it replaces are not disturbed. A subject may have no track."""
    columns = {
        name: np.concatenate(
            [np.empty(0, dtype), *(getattr(each, name) for each in tracks.values())]
        )
        for name, dtype in zip(_COLUMNS, ("i8", "u4", "u4", "f4", "u2"), strict=True)
    }
    sizes = [len(track.time) for track in tracks.values()]
    code = interleave(columns["x"], columns["y"])
    order = code.argsort()
    columns |= {
        "code": code[order],
        "member": np.arange(len(tracks), dtype=np.uint32).repeat(sizes)[order],
        "time_by_code": columns["time"][order],
        "speed_by_code": columns["speed"][order],
    }
    spans = zip(tracks.items(), pairwise(np.cumsum([0, *sizes]).tolist()), strict=True)
    listed = [(subject, *span, track.labels, track.gap) for (subject, track), span in spans]
    about = json.dumps({"versions": dict(versions), "tracks": listed})
    batch = pa.record_batch(columns, metadata={"lachesis": about})
    draft = path.with_suffix(".draft")
    with pa.ipc.new_file(draft, batch.schema) as file:
        file.write_batch(batch)
    draft.replace(path)
