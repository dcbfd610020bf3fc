"""Reads no more of a stored track than some predictions need."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

import polars as pl

from apps.tracks.models import Subject
from apps.tracks.store import FixStore
from lachesis.forecast.timeline import usable

INSTANT = timedelta(microseconds=1)


def around(
    store: FixStore, subject: Subject, moment: datetime, before: int, after: int, margin: timedelta
) -> pl.DataFrame:
    """At least so many fixes before a moment and from it on, and a margin of time beyond them."""
    if not (subject.first and subject.last):
        return usable(store.read([]))
    moment = min(max(moment, subject.first), subject.last + INSTANT)
    whole = subject.last - subject.first + INSTANT
    span = min(whole / subject.fixes * 2 * max(before, after), whole) + INSTANT
    while True:
        start = max(moment - span, subject.first)
        end = min(moment + span, subject.last + INSTANT)
        track = usable(store.read([subject.pk], start - margin, end + margin))
        earlier = track["time"].is_between(start, moment, "left").sum()
        later = track["time"].is_between(moment, end, "left").sum()
        if (earlier >= before or start == subject.first) and (later >= after or end > subject.last):
            return track
        span *= 4


def leading_up_to(
    store: FixStore, subjects: Sequence[Subject], moment: datetime, span: timedelta
) -> Iterator[pl.DataFrame]:
    """The tracks of many subjects in this span of time, a batch at a time."""
    for batch in store.batches([subject.pk for subject in subjects], moment - span):
        yield usable(store.read(batch, moment - span, moment + INSTANT))
