"""Judges fixes as they come, a few at a time."""

from collections.abc import Mapping

import polars as pl

from lachesis.alerts.judging import Judge
from lachesis.alerts.scans import Stream
from lachesis.alerts.tables import ALERTS
from lachesis.forecast.scales import LEAD_SLACK
from lachesis.forecast.timeline import usable
from lachesis.tables.fixes import REQUIRED
from lachesis.tables.tracks import arrange


class Follower:
    """Keeps the recent fixes that a model looks back on. Losing them costs a little accuracy."""

    def __init__(self) -> None:
        self.recent = REQUIRED.to_frame()
        self.trim_at = 0

    def follow(
        self, judge: Judge, fixes: pl.DataFrame, states: Mapping[str, bytes]
    ) -> tuple[pl.DataFrame, dict[str, bytes]]:
        """The signs among arranged fixes, and the states that they changed.

        A fix that is older than one already judged is passed over.
        """
        stream = Stream.of(usable(fixes), states)
        if stream.fixes.is_empty():
            return ALERTS.to_frame(), {}
        steps, context = stream.walk(), stream.fixes
        if judge.model:
            scales = judge.model.scales
            self._remember(stream.fixes, scales.memory_s + LEAD_SLACK * scales.reach_s)
            moving = steps.filter("is_pace")["subject"].unique().implode()
            context = arrange(self.recent.filter(pl.col("subject").is_in(moving)))
        return judge.signs(stream, steps, context), stream.packed()

    def _remember(self, fixes: pl.DataFrame, memory_s: float) -> None:
        if self.recent.height > self.trim_at:
            age_s = pl.max("unix_s").over("subject") - pl.col("unix_s")
            self.recent = self.recent.filter(age_s <= memory_s).rechunk()
            self.trim_at = int(1.2 * self.recent.height)
        self.recent = pl.concat([self.recent, fixes], how="diagonal")
