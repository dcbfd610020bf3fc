from datetime import UTC, datetime

import polars as pl
import pytest

from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.tables.labels import LABELS

START, END = (datetime(2024, 3, 4, hour, tzinfo=UTC) for hour in (7, 8))


@pytest.fixture
def read(tmp_path):
    def reading(name, text, **answers):
        (path := tmp_path / "labels.csv").write_text(text)
        return entered({name: path}, answers)[name]

    return reading


@pytest.mark.parametrize(
    ("name", "header", "written", "value"),
    [
        ("mode_labels", "Transportation Mode", "Taxi", "car"),
        ("event_labels", "Event", "Left turn", "left_turn"),
        ("event_labels", "label", "None", "none"),
        ("role_labels", "ROLE", " Passenger", "passenger"),
    ],
)
def test_a_file_as_typed_gives_the_clean_table(read, name, header, written, value):
    text = (
        f"My diary\n\nSubject;Start Time;End Time;{header}\n"
        f"Ann;04/03/2024 08:00;04/03/2024 09:00;{written}\n;;;\n"
        "Ann;05/03/2024 08:00;05/03/2024 09:00;unknown\n"
        "Ann;06/03/2024 08:00;06/03/2024 09:00;\n"
    )
    labels = read(name, text, timezone="Europe/Rome", date_order="dmy")
    assert (labels.schema, labels.rows()) == (LABELS, [("Ann", START, END, value)])


def test_a_table_is_read_like_a_file():
    legs = pl.DataFrame({"subject": [7], "start": [START], "end": [END], "mode": ["walking"]})
    assert entered({"mode_labels": legs})["mode_labels"].rows() == [("7", START, END, "walk")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Ann,2024-03-04T07:00Z,2024-03-04T08:00Z,boat", "row 3: 'boat' is not one of idle, walk"),
        ("Ann,2024-03-04T07:00Z,,bus", "row 3: there is no end"),
        ("Ann,2024-03-04T07:00Z,2024-03-04T06:00Z,bus", "row 3: the end is before the start"),
    ],
)
def test_a_wrong_row_is_named(read, row, message):
    text = f"subject,start,end,mode\nAnn,2024-03-03T07:00Z,2024-03-03T08:00Z,bus\n{row}\n"
    with pytest.raises(InputError, match=message):
        read("mode_labels", text)


def test_a_table_of_something_else_says_what_is_needed(read):
    with pytest.raises(InputError, match="subject, start, end and role"):
        read("role_labels", "subject,start,end,mode\nAnn,2024-03-03T07:00Z,2024-03-03T08:00Z,bus\n")
