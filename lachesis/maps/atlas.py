"""All of a project's shards, and the part of them that a viewer has chosen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from lachesis.maps.plane import Window, enclosing
from lachesis.maps.shards import Shard, Track

EVER = 2**62
SAMPLE_FIXES = 20_000
# A first view leaves out up to these shares of fixes on each side, if that brings it much closer.
TRIMS = (0.005, 0.02, 0.1)
MUCH_CLOSER = 4


@dataclass(frozen=True)
class Choice:
    """Some subjects, or all, from `start` up to but not at `end`, in microseconds."""

    subjects: tuple[str, ...] | None = None
    start: int = -EVER
    end: int = EVER

    @property
    def is_timed(self) -> bool:
        return (self.start, self.end) != (-EVER, EVER)


@dataclass(frozen=True)
class Extent:
    whole: Window
    core: Window
    first: int
    last: int
    fixes: int
    brisk_mps: float  # a speed that few steps exceed


class Atlas:
    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        self.tracks = {name: track for shard in shards for name, track in shard.tracks.items()}
        self.labels = sorted({label for track in self.tracks.values() for label in track.labels})

    def of(self, subjects: Sequence[str] | None) -> dict[str, Track]:
        if subjects is None:
            return self.tracks
        return {name: self.tracks[name] for name in subjects if name in self.tracks}

    def chosen(self, choice: Choice) -> dict[str, Track]:
        """The chosen part of each track that has one."""
        tracks = self.of(choice.subjects)
        if not choice.is_timed:
            return tracks
        parts = {name: track.between(choice.start, choice.end) for name, track in tracks.items()}
        return {name: part for name, part in parts.items() if len(part.time)}

    def extent(self, choice: Choice) -> Extent | None:
        """Where, when and how fast. Places and speeds are judged from a sample."""
        if not (tracks := self.chosen(choice).values()):
            return None
        fixes = sum(len(track.time) for track in tracks)
        stride = fixes // SAMPLE_FIXES + 1
        x, y, speed = (
            np.concatenate([getattr(track, name)[::-stride] for track in tracks])
            for name in ("x", "y", "speed")
        )
        whole = core = enclosing(x, y)
        for trimmed in (enclosing(x, y, trim) for trim in TRIMS):
            # A subject that is nearly always at home has a tiny core, which would tell nothing.
            size = max(trimmed.width, trimmed.height)
            if 2**20 < size < max(core.width, core.height) / MUCH_CLOSER:
                core = trimmed
        return Extent(whole, core, *span(tracks), fixes, float(np.quantile(speed, 0.97)))


def span(tracks: Collection[Track]) -> tuple[int, int]:
    """The times of the first and the last fix."""
    return int(min(each.time[0] for each in tracks)), int(max(each.time[-1] for each in tracks))
