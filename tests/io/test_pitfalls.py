"""Faults that users of other tools have met when importing."""

import polars as pl
import pytest

from lachesis.errors import InputError
from lachesis.io import Reading, reading
from lachesis.tables.tracks import arrange
from tests.io.samples import CLEAN, EXPECTED, asked, read, rows, utc

MOVEBANK = "timestamp,location-long,location-lat,tag-local-identifier,individual-local-identifier"


def test_day_and_month_are_never_swapped_silently(write):
    path = write("UTC time,lon,lat\n01/02/2024 10:00,1.5,2.5\n01/03/2024 10:00,1.5,2.5\n")
    assert asked(path) == {"date_order": "mdy"}
    _, report = read(path, date_order="dmy")
    assert (report.first, report.last) == (utc(2024, 2, 1, 10), utc(2024, 3, 1, 10))


def test_a_file_has_one_order_of_day_and_month(write):
    dates = ["13/02/2024", "14/02/2024", "02/15/2024"]
    _, report = read(
        write("UTC time,lon,lat\n" + "".join(f"{day} 10:00,1.5,2.5\n" for day in dates))
    )
    assert report.skipped == {"bad_time": 1}


def test_times_that_a_spreadsheet_ruined(write):
    with pytest.raises(InputError, match=r"line 2: the time is 00:53.0.*date is lost.*original"):
        read(write(f"{MOVEBANK}\n00:53.0,1.5,2.5,7,Ada\n59:12.0,1.5,2.5,7,Ada\n"))


@pytest.mark.parametrize("joint", "-_. ")
def test_any_spelling_of_movebanks_header_keeps_animals_apart(write, joint):
    lines = "\n2024-06-15 10:00:00.000,1.5,2.5,7,Ada\n2024-06-15 10:00:00.000,1.6,2.5,8,Bo\n"
    assert [row[0] for row in rows(write(MOVEBANK.replace("-", joint) + lines))] == ["Ada", "Bo"]


@pytest.mark.parametrize("column", ["Wolverine ID", "ahma"])
def test_subjects_under_an_unknown_name_are_not_merged(write, column):
    lines = (
        f"{'AB'[n % 2]},{1718447400 + 60 * n},{25 + n % 2}.5,{65 + n / 1e4}\n" for n in range(40)
    )
    path = write(f"{column},time,lon,lat\n" + "".join(lines))
    assert asked(path)["columns"]["subject"] == column
    assert {row[0] for row in rows(path, columns={"subject": column})} == {"A", "B"}
    assert {row[0] for row in rows(path, columns={"subject": ""})} == {"track"}


def test_rows_with_no_animal_are_kept_as_undeployed(write, small_blocks):
    line = "2024-06-15 10:00:00.000,1.5,2.5,7,\n"
    fixes, _ = read(write(f"{MOVEBANK}\n{line * 20}{line.strip()}Ada\n"))
    assert fixes.select("subject", "device").rows() == [(None, "7")] * 20 + [("Ada", "7")]


def test_an_animal_column_that_nobody_filled_leaves_the_collars_name(write):
    assert rows(write(f"{MOVEBANK}\n2024-06-15 10:00:00,1.5,2.5,7,N/A\n"))[0][0] == "7"


def test_only_gps_fixes_are_taken(write):
    _, report = read(
        write(
            "time,Argos Latitude,Argos Longitude,GPS Latitude,GPS Longitude,datatype,Fix Status\n"
            "1718447400,,,65.3,-144.6,gps,3D\n"
            "1718447401,65.9,-144.1,,,,\n"
            "1718447402,,,65.9,-144.1,argos-doppler-shift,\n"
            "1718447403,,,65.3,-144.6,gps,No Fix\n"
        )
    )
    assert (report.fixes, report.skipped) == (1, {"no_position": 1, "not_gps": 1, "failed_fix": 1})


@pytest.mark.parametrize(
    ("column", "fine", "marked"),
    [
        ("visible", "true", "FALSE"),
        ("manually_marked_outlier", "", "true"),
        ("Predeployment Data", "No", "Yes"),
        ("Error", "12.5", "CRC Error"),
    ],
)
def test_marks_are_kept(write, column, fine, marked):
    path = write(f"time,lon,lat,{column}\n1718447400,1.5,2.5,{fine}\n1718447401,1.5,2.5,{marked}\n")
    assert read(path)[0]["flag"].to_list() == [None, "marked_in_file"]


def test_failed_fixes_at_zero_are_skipped_and_counted(write):
    fixes, report = read(
        write(CLEAN + "Bo,2024-06-17T00:00:00Z,0,0.0\nBo,2024-06-17T00:01:00Z,0,51.5\n")
    )
    assert report.skipped == {"zero_position": 1} and fixes["lon"][-1] == 0


def test_deployment_windows_are_read(write):
    path = write(
        "Collar ID,Animal,Start (UTC),End (UTC)\n7,Ada,2024-01-15,2024-03-20\n"
        "7,Bo,2024-04-01 12:00,\n"
    )
    found = Reading(path)
    assert list(found) == []
    assert found.deployments.rows() == [
        ("7", "Ada", utc(2024, 1, 15), utc(2024, 3, 20, 23, 59, 59, 999_999)),
        ("7", "Bo", utc(2024, 4, 1, 12), None),
    ]


@pytest.mark.parametrize("end", ["spring", "2023-01-01"])
def test_a_bad_deployment_is_refused_rather_than_left_open(write, end):
    with pytest.raises(InputError, match="line 2"):
        list(
            Reading(
                write(f"tag-id,animal-id,deploy-on-date,deploy-off-date\n7,Ada,2024-01-15,{end}\n")
            )
        )


def test_a_phone_and_a_tablet_stay_two_devices(write):
    path = write(
        "user,device,time,lon,lat\nAda,phone,1718447400,1.5,2.5\nAda,tablet,1718447401,3.5,2.5\n"
    )
    assert read(path)[0].select("subject", "device").rows() == [("Ada", "phone"), ("Ada", "tablet")]


def test_the_devices_time_is_used_rather_than_the_time_of_arrival(write):
    path = write("received_at,fix time,lon,lat\n2024-06-16T00:00:00Z,2024-06-15 10:00,1.5,2.5\n")
    assert rows(path, timezone="UTC")[0][1] == utc(2024, 6, 15, 10)


def test_a_long_file_streams_with_progress_and_loses_no_row(write, small_blocks, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_ROWS", 20)
    lines = (
        f"{year}-{month:02}-15T10:00:00Z,1.5,2.5\n"
        for year in range(2012, 2024)
        for month in range(1, 13)
    )
    shares = []
    batches = list(
        Reading(
            write("time,lon,lat\n" + "".join(lines)), progress=lambda share, _: shares.append(share)
        )
    )
    assert sum(map(len, batches)) == 144 and max(map(len, batches)) < 30
    assert shares == sorted(shares) and shares[-1] == 1


def test_two_files_give_the_same_tracks_as_one(write):
    header, *lines = CLEAN.splitlines(keepends=True)
    parts = [
        write(header + "".join(lines[1:]), "b.csv"),
        write(header + "".join(lines[:2]), "a.csv"),
    ]
    fixes, report = read(parts)
    assert report.fixes == 4
    tracks = arrange(fixes).sort(pl.col("subject").cast(pl.String), "time")
    assert tracks.select("subject", "time", "lon", "lat").rows() == EXPECTED
