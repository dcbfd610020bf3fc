"""What one device's rows need of the rows before them: a coarse clock's count, and the last fix."""

import numpy as np
from numpy.typing import NDArray

from lachesis.io.sensors.values import Mask, Values, whole

Times = NDArray[np.int64]

SECOND_US = 1_000_000
# Positions that change faster than this were interpolated between the real ones.
CLOSEST_FIXES_US = 200_000
# A clock with a finer tick than this repeats itself only where an app logs one moment twice.
COARSE_TICK_US = 50_000
MOVING_MPS = 1.0


class Stream:
    """Takes one device's rows piece by piece, each piece in order of time."""

    def __init__(self) -> None:
        self.tick_us: int | None = None  # 0 unless the clock is coarse
        self._per_tick = 0.0
        self._stamp, self._stamped = -1, 0
        self._fix_interval_us = SECOND_US
        self._previous: tuple[int, complex, int] = (0, complex("nan"), 0)  # when, where, since

    def spread(self, time: Times, values: Values) -> Times:
        """Space out evenly the samples that a clock with whole seconds gave one time."""
        if self.tick_us == 0 or not len(time):
            return time
        starts = np.flatnonzero(np.diff(time, prepend=-1))
        counts = np.diff(starts, append=len(time))
        if self.tick_us is None:
            differing = np.count_nonzero((np.diff(time) == 0) & np.diff(values).any(axis=0))
            tick = int(np.median(np.diff(time[starts]))) if len(starts) > 1 else SECOND_US
            self.tick_us = tick if tick >= COARSE_TICK_US and differing > 0.3 * len(time) else 0
            self._per_tick = float(np.median(counts))
        place = np.arange(len(time)) - np.repeat(starts, counts)
        if time[0] == self._stamp:
            place[: counts[0]] += self._stamped
        sizes = np.maximum(place[starts + counts - 1] + 1, self._per_tick)
        self._stamp, self._stamped = time[-1], place[-1] + 1
        return time + (place * self.tick_us / np.repeat(sizes, counts)).astype(np.int64)

    def new_fixes(self, time: Times, position: Values, speed: Values, sampled: Mask) -> Mask:
        """The rows whose position is a fix, rather than the last one held until the next.

        A position that is held past its time is a fix again and again, as a parked car's is,
        unless its speed shows that the signal was lost.
        """
        then, was, since = self._previous
        where = np.where(whole(position), position[0] + 1j * position[1], np.nan)
        before = np.append(then, time[:-1])
        # Rows that are a second apart and have no samples are a plain track.
        changed = (where != np.append(was, where[:-1])) | (~sampled & (time - before >= SECOND_US))
        located = ~np.isnan(where) & (where != 0)
        if len(steps := np.diff(time[changed & located])):
            self._fix_interval_us = max(int(np.median(steps)), SECOND_US)
        held_from = np.maximum.accumulate(np.where(changed, time, min(since, time[0])))
        due, due_before = ((each - held_from) // self._fix_interval_us for each in (time, before))
        overdue = (due > due_before) & ((due > 1) | (time - before > 0.9 * self._fix_interval_us))
        fixes = located & (changed | (overdue & ~(speed > MOVING_MPS)))
        rows = np.flatnonzero(fixes)
        fixes[rows[1:][np.diff(time[rows] // CLOSEST_FIXES_US) == 0]] = False
        self._previous = time[-1], where[-1], held_from[-1]
        return fixes
