import pytest
from pydantic import ValidationError

from lachesis.errors import InputError
from lachesis.io import Answers, NeedsInput, Question, Reading, Source, preview
from lachesis.io.questions import hinting
from tests.io.samples import CLEAN, EXPECTED, asked, read, rows, utc, zipped

HEADLESS = """105,2007-02-20 00:00:48,121.466600,31.220800,0
105,2007-02-20 00:01:17,121.468100,31.221100,34
"""
COLUMNS = {"subject": "1", "time": "2", "lon": "3", "lat": "4"}
LOCAL = "time,lon,lat\n2024-06-15 12:00,11.5,46.5\n"


def request_about(sources, **options):
    with pytest.raises(NeedsInput) as caught:
        list(Reading(sources, **options))
    return caught.value.request


def test_everything_open_is_asked_at_once_and_the_message_names_the_options(write):
    path = write("date,x,y\n01/02/2024 10:00,408360.5,4256397.5\n", "upload-1")
    with (
        pytest.raises(NeedsInput, match=r"^coyotes_utm12n.csv: .*--crs.*--date-order.*--timezone"),
        hinting(Question.as_option),
    ):
        read(Source(path, "coyotes_utm12n.csv"))
    assert rows(path, crs="epsg:32612", date_order="mdy", timezone="+01:00") == [
        (
            "upload-1",
            utc(2024, 1, 2, 9),
            pytest.approx(-112.05, abs=0.01),
            pytest.approx(38.45, abs=0.01),
        )
    ]


def test_a_file_with_no_header_is_mapped(write):
    path = write(HEADLESS)
    assert asked(path) == {"columns": COLUMNS, "timezone": "Asia/Shanghai"}
    assert request_about(path).rows[0][:2] == ["105", "2007-02-20 00:00:48"]
    first = rows(path, columns=COLUMNS, timezone="Asia/Shanghai")[0]
    assert first == ("105", utc(2007, 2, 19, 16, 0, 48), 121.4666, 31.2208)


def test_two_unfamiliar_times_are_a_question(write):
    path = write("seen,sent,lon,lat\n2024-06-15T10:00Z,2024-06-15T11:00Z,1.5,2.5\n")
    assert asked(path)["columns"]["time"] == "seen"
    assert rows(path, columns={"time": "SENT"})[0][1].hour == 11


def test_naming_a_column_that_no_file_has_is_an_error(write):
    with pytest.raises(InputError, match="columns that were named: Nmae"):
        read(write(CLEAN), columns={"subject": "Nmae"})


def test_degrees_ignore_an_answered_crs(write):
    assert rows(write(CLEAN), crs="EPSG:32612") == EXPECTED


def test_each_layout_in_an_archive_gets_its_own_answers(tmp_path):
    path = zipped(tmp_path / "all.zip", {"a.csv": LOCAL, "b.txt": HEADLESS, "c.txt": HEADLESS})
    known = {request_about(path).layout: Answers(timezone="Europe/Rome")}
    second = request_about(path, by_layout=known)
    assert second.file.endswith("all.zip/b.txt")
    known[second.layout] = Answers(timezone="UTC", columns=COLUMNS)
    (batch,) = Reading(path, by_layout=known)
    assert batch["time"].dt.hour().to_list() == [10, 0, 0, 0, 0]


def test_a_mapping_is_not_reused_where_longitude_and_latitude_change_places(write):
    swapped = write("105,2007-02-20 00:00:48,31.220800,121.466600,0\n", "other.csv")
    assert request_about(write(HEADLESS)).layout != request_about(swapped).layout


def test_an_answer_given_now_wins_over_a_remembered_one(write):
    path = write(LOCAL)
    remembered = {request_about(path).layout: Answers(timezone="Europe/Rome")}
    (batch,) = Reading(path, Answers(timezone="UTC"), remembered)
    assert batch["time"][0].hour == 12


def test_a_preview_shows_the_file_that_was_asked_about(write):
    sources = [write(CLEAN, "clean.csv"), write(LOCAL)]
    layout = request_about(sources).layout
    assert "time zone" in preview(sources, Answers(), {}, layout).problem
    shown = preview(sources, Answers(timezone="Europe/Rome"), {}, layout)
    assert (shown.first, shown.points, shown.problem) == (
        utc(2024, 6, 15, 10),
        [(11.5, 46.5)],
        None,
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"timezone": "Mars/Olympus"},
        {"timezone": "+25:00"},
        {"crs": "EPSG:1"},
        {"crs": "EPSG:5703"},
        {"crs": "+proj=longlat +nadgrids=grid.tif"},
        {"date_order": "ydm"},
        {"columns": {"colour": "1"}},
    ],
)
def test_bad_answers_are_refused(bad):
    with pytest.raises(ValidationError):
        Answers(**bad)
