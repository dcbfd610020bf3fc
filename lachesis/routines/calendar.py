"""Cuts local wall time into slots, and slots into recurring intervals."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Cycle = Literal["week", "weekday-weekend", "day"]
Clock = Literal["local", "fixed"]

HOUR_S, DAY_S, WEEK_S = 3600, 86_400, 604_800
# Slot 0 begins on the Monday before 1970, so that a slot's week is a plain division.
EPOCH_AFTER_MONDAY_US = 3 * DAY_S * 1_000_000
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SATURDAY = 5
PART_OF_DAY_S = 4 * HOUR_S


@dataclass(frozen=True)
class Calendar:
    slot_s: int = HOUR_S  # divides a day
    cycle: Cycle = "week"

    @property
    def per_day(self) -> int:
        return DAY_S // self.slot_s

    @property
    def per_week(self) -> int:
        return 7 * self.per_day

    @property
    def intervals(self) -> Integers:
        """The recurring interval of each slot of the week."""
        return self.groupings()[0]

    def groupings(self) -> list[Integers]:
        """Ways to tell which slots of the week are alike, from the cycle's own to all as one."""
        slot = np.arange(self.per_week)
        day, time = np.divmod(slot, self.per_day)
        weekend = day >= SATURDAY
        part = time * self.slot_s // max(PART_OF_DAY_S, self.slot_s)
        daily = [time, part, np.zeros_like(slot)]
        working = [time + self.per_day * weekend, part + (part.max() + 1) * weekend, *daily]
        return {"day": daily, "weekday-weekend": working, "week": [slot, *working]}[self.cycle]

    def first_slots(self, local_us: Integers) -> Integers:
        """The first slot that begins at or after each time."""
        return -((local_us + EPOCH_AFTER_MONDAY_US) // -(self.slot_s * 1_000_000))

    def local_us(self, slots: Integers) -> Integers:
        return slots * (self.slot_s * 1_000_000) - EPOCH_AFTER_MONDAY_US

    def spelled(self, slots_of_week: Integers) -> dict[str, pl.Series]:
        """The `weekday` and `clock` at which each begins."""
        local = pl.Series(self.local_us(np.arange(self.per_week))).cast(pl.Datetime("us")).dt
        return {
            "weekday": local.strftime("%A").gather(slots_of_week),
            "clock": local.strftime("%H:%M").gather(slots_of_week),
        }


def counting_up(counts: Integers) -> tuple[Integers, Integers]:
    """Repeat each row as often as its count: the row, and which repeat of it this is."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
