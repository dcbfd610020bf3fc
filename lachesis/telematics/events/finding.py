"""Events from rules, from a model where that does better, and from marks, which always win."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from lachesis.tables.labels import NOTHING
from lachesis.telematics.events import learning
from lachesis.telematics.events.excerpts import Excerpt, excerpts
from lachesis.telematics.events.rules import Thresholds, by_rules
from lachesis.telematics.events.stretches import Event, Stretch, stretches_of
from lachesis.telematics.events.tables import EVENTS, RULED_EVENTS
from lachesis.telematics.motion.gps import positions_at
from lachesis.telematics.series import by_subject, during, seconds_of, times_of


def apply_rules(
    motion: pl.DataFrame, drives: pl.DataFrame, labels: pl.DataFrame, thresholds: Thresholds
) -> dict[str, pl.DataFrame]:
    """`ruled_events`, and the `marked_motion` of the stretches that a model could learn from."""
    marks, ruled, marked = _marks(labels), [], [motion.clear()]
    for stretch in stretches_of(drives, motion):
        found = by_rules(stretch, thresholds)
        ruled += [(stretch.subject, stretch.sensed, *event) for event in found]
        if stretch.touching(marks.get(stretch.subject, [])):
            marked.append(stretch.rows)
    return {
        "ruled_events": pl.DataFrame(ruled, RULED_EVENTS, orient="row"),
        "marked_motion": pl.concat(marked, rechunk=True),
    }


def marked_excerpts(
    marked_motion: pl.DataFrame, drives: pl.DataFrame, ruled: pl.DataFrame, labels: pl.DataFrame
) -> list[Excerpt]:
    return list(excerpts(stretches_of(drives, marked_motion), _marks(labels), _listed(ruled)))


def find_events(
    ruled: pl.DataFrame,
    weights: pl.DataFrame,
    labels: pl.DataFrame,
    motion: pl.DataFrame,
    drives: pl.DataFrame,
    fixes: pl.DataFrame,
) -> pl.DataFrame:
    marks, detector = _marks(labels), learning.Detector.of(weights)
    found = _listed(ruled.remove(detector.replaces) if detector else ruled)
    if detector:
        for stretch in stretches_of(drives, motion):
            found[stretch.subject] += detector.events_in(stretch)

    motions, tracks = by_subject(motion), by_subject(fixes)
    tables = [EVENTS.to_frame()]
    # Marks come for everyone, even for subjects that take no part, such as simulated ones.
    for subject in sorted({*motions, *tracks}):
        events = found[subject]
        for mark in marks.get(subject, ()):
            events = list(_overruled(events, mark))
            if mark.event != NOTHING:
                events.append(_measured(mark, subject, motions.get(subject, motion.clear())))
        if events:
            tables.append(_table(subject, events, tracks.get(subject, fixes.clear())))
    return pl.concat(tables)


def _listed(ruled: pl.DataFrame) -> defaultdict[str, list[Event]]:
    events = defaultdict(list)
    for subject, *event in ruled.select("subject", *Event._fields).iter_rows():
        events[subject].append(Event(*event))
    return events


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
