"""Events from rules, from a model where that does better, and from marks, which always win."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from lachesis.tables.labels import NOTHING
from lachesis.telematics.events import learning
from lachesis.telematics.events.rules import Thresholds, by_rules
from lachesis.telematics.events.stretches import Event, Stretch, stretches_of
from lachesis.telematics.events.tables import EVENTS, MODEL
from lachesis.telematics.motion.gps import positions_at
from lachesis.telematics.series import by_subject, during, seconds_of, times_of


def find_events(
    motion: pl.DataFrame,
    drives: pl.DataFrame,
    fixes: pl.DataFrame,
    labels: pl.DataFrame,
    reused: pl.DataFrame,
    thresholds: Thresholds,
    method: str = "best",
) -> dict[str, pl.DataFrame]:
    """The table `events`, and those of the model. `reused` may hold a model trained earlier."""
    stretches = list(stretches_of(drives, motion))
    marks = _marks(labels)
    model = learning.reused(reused) or learning.fit(stretches, marks, thresholds, method)
    detector = learning.Detector.of(model)
    found: dict[str, list[Event]] = defaultdict(list)
    for stretch in stretches:
        # A copy, so that what is cached for one drive is not kept for all.
        stretch = Stretch(stretch.subject, stretch.drive, stretch.rows)
        events = by_rules(stretch, thresholds)
        found[stretch.subject] += detector.revise(stretch, events) if detector else events

    motions, tracks = by_subject(motion), by_subject(fixes)
    tables = [EVENTS.to_frame()]
    for subject in sorted({*found, *marks}):
        events = found[subject]
        for mark in marks.get(subject, ()):
            events = list(_overruled(events, mark))
            if mark.event != NOTHING:
                events.append(_measured(mark, subject, motions.get(subject, motion.clear())))
        if events:
            tables.append(_table(subject, events, tracks.get(subject, fixes.clear())))
    return {"events": pl.concat(tables), **model.to_tables(MODEL)}


def _marks(labels: pl.DataFrame) -> dict[str, list[Event]]:
    """Each subject's labels, oldest first."""
    marks = defaultdict(list)
    spans = seconds_of(labels["start"]), seconds_of(labels["end"])
    for subject, value, start, end in zip(labels["subject"], labels["value"], *spans, strict=True):
        marks[subject].append(Event(start, end, value, None, 1.0, "label", "Marked by hand."))
    return dict(marks)


def _overruled(events: list[Event], mark: Event) -> Iterator[Event]:
    """A mark replaces what is mostly the same event, and cuts back what only reaches into it."""
    for event in events:
        if event.end <= mark.start or event.start >= mark.end:
            yield event
            continue
        shared = min(event.end, mark.end) - max(event.start, mark.start)
        shorter = min(event.end - event.start, mark.end - mark.start)
        if event.event != mark.event and shared < shorter / 2:
            leads = event.start < mark.start
            yield event._replace(end=mark.start) if leads else event._replace(start=mark.end)


def _measured(mark: Event, subject: str, motion: pl.DataFrame) -> Event:
    if (rows := during(motion, mark.start - 1, mark.end + 1)).is_empty():
        return mark
    return mark._replace(peak=Stretch(subject, 0, rows).peak(mark.event, slice(None)))


def _table(subject: str, events: list[Event], fixes: pl.DataFrame) -> pl.DataFrame:
    events = sorted(events, key=lambda event: event[:3])
    starts, ends = np.array([event[:2] for event in events]).T
    lon, lat = positions_at(fixes, (starts + ends) / 2)
    described = {name: EVENTS[name] for name in Event._fields[2:]}
    return (
        pl.DataFrame([event[2:] for event in events], described, orient="row")
        .with_columns(
            subject=pl.lit(subject),
            start=times_of(starts),
            end=times_of(ends),
            lon=pl.Series(lon, nan_to_null=True),
            lat=pl.Series(lat, nan_to_null=True),
        )
        .select(EVENTS.names())
    )
