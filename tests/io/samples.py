"""Small files, and short ways to read them."""

import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

from lachesis.io import Answers, NeedsInput, Reading

CLEAN = """animal,time,lon,lat
Ada,2024-06-15T10:30:00Z,13.405,52.52
Ada,2024-06-15T10:31:00Z,13.406,52.521
Bo,2024-06-16T22:32:05Z,-13.407,-52.522
"""


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


EXPECTED = [
    ("Ada", utc(2024, 6, 15, 10, 30), 13.405, 52.52),
    ("Ada", utc(2024, 6, 15, 10, 31), 13.406, 52.521),
    ("Bo", utc(2024, 6, 16, 22, 32, 5), -13.407, -52.522),
]


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def read(sources, **answers):
    """All the fixes, and the report, having checked that it accounts for every row."""
    reading = Reading(sources, Answers(**answers))
    fixes, report = pl.concat(reading, how="diagonal"), reading.report
    assert report.fixes == len(fixes) == report.rows - sum(report.skipped.values())
    return fixes, report


def rows(sources, **answers):
    fixes, _ = read(sources, **answers)
    return fixes.select("subject", "time", pl.col("lon", "lat").round(6)).rows()


def asked(sources, **answers):
    """Each question's suggested answer."""
    with pytest.raises(NeedsInput) as caught:
        read(sources, **answers)
    return {question.key: question.suggested for question in caught.value.request.questions}
