"""Keeps apart two people whose files have one name, as phones' exports all do."""

from itertools import count

import polars as pl
from django.db.models import Exists, OuterRef

from apps.tracks.chunks import read_chunks
from apps.tracks.models import Chunk, Series, Upload
from apps.tracks.roster import Roster
from lachesis.guesses import in_two_places

CHUNKS_COMPARED = 100


def place_unnamed(upload: Upload, name: str, roster: Roster) -> str | None:
    """Move the fixes named after their file to a subject that was not elsewhere at the time.

    Returns a note for the user if an earlier file had the name.
    """
    named = roster.series(name, name)
    if not any(rows.exclude(upload=upload).exists() for rows in (named.chunks, named.sample_files)):
        return None
    new = Chunk.objects.filter(upload=upload, series=named)
    for number in count(1):
        candidate = f"{name} ({number})" if number > 1 else name
        series = roster.series(candidate, candidate)
        roster.save()
        if not _elsewhere(upload, named, series):
            break
    if series == named:
        return (
            f"{name} names no subject, so its rows joined those of the earlier file of that name. "
            "If they are someone else's, withdraw it and rename the file."
        )
    new.update(series=series)
    upload.sample_files.filter(series=named).update(series=series)
    return f"{named.subject} was elsewhere at the time, so these fixes went to {series.subject}."


def _elsewhere(upload: Upload, new_series: Series, old_series: Series) -> bool:
    new = Chunk.objects.filter(upload=upload, series=new_series)
    old = Chunk.objects.filter(series=old_series).exclude(upload=upload)
    at_once = {"start__lte": OuterRef("end"), "end__gte": OuterRef("start")}
    samples: list[pl.DataFrame] = []
    for one, other in ((new, old), (old, new)):
        overlapping = one.filter(Exists(other.filter(**at_once))).order_by("start")
        ids = overlapping.values_list("pk", flat=True)[:CHUNKS_COMPARED]
        samples.append(read_chunks(list(ids), extras=False)[0])
    return in_two_places(*samples)
