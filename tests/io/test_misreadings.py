"""Tables that could be read in a wrong way are read rightly, asked about or refused."""

import pyproj
import pytest

import lachesis
from lachesis.errors import InputError
from lachesis.io import NeedsInput
from tests.io.samples import CLEAN, asked, read, rows, utc

T = "2024-06-15T10:30:00Z"


def table(*lines):
    return "".join(f"{line}\n" for line in lines)


def dated(*dates):
    return table("UTC time;lat;lon", *(f"{date} 10:00;46.5;11.5" for date in dates))


def questions(path):
    with pytest.raises(NeedsInput) as caught:
        read(path)
    return caught.value.request.questions


@pytest.mark.parametrize(
    ("dates", "choices"),
    [
        (["21/03/14"], ["dmy", "ymd"]),
        (["01-02-03"], ["dmy", "mdy", "ymd"]),
        (["31.12.23", "01.01.24"], ["dmy", "ymd"]),
        (["01/02/2024"], ["dmy", "mdy"]),
    ],
)
def test_dates_that_settle_no_order_are_asked_about(write, dates, choices):
    (question,) = questions(write(dated(*dates)))
    assert [choice.value for choice in question.choices] == choices


def test_one_days_track_takes_only_an_answer_that_fits(write):
    path = write(dated("21/03/14"))
    assert asked(path) == asked(path, date_order="mdy") == {"date_order": "ymd"}
    assert rows(path, date_order="ymd")[0][1] == utc(2021, 3, 14, 10)
    assert rows(path, date_order="dmy")[0][1] == utc(2014, 3, 21, 10)


@pytest.mark.parametrize(
    "dates",
    [["24/06/30", "24/07/01"], ["30/06/24", "01/07/24"], ["6/30/24"], ["30/06/24", "30/06/99"]],
)
def test_dates_may_settle_their_own_order(write, dates):
    assert rows(write(dated(*dates)))[0][1] == utc(2024, 6, 30, 10)


def test_the_years_of_deployments_are_not_taken_for_days(write):
    path = write(table("collar,animal,start (UTC)", "1,Ada,15/03/21", "2,Bo,15/03/22"))
    assert "date_order" in asked(path)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Fecha;Hora", "15/06/2024;10:30:00 p. m."),
        ("time", "15/06/2024 10:30 p.m."),
        ("date;time", "2024-06-15;22.30.00"),
        ("DATE;TIME", "240615;223000"),
        ("Time (EST)", "2024-06-15 17:30"),
    ],
)
def test_more_ways_to_write_the_time(write, header, cells):
    path = write(table(f"{header};lat;lon", f"{cells};46.5;11.5"))
    assert rows(path, timezone="UTC", date_order="ymd")[0][1] == utc(2024, 6, 15, 22, 30)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Lat, Lon", "-46.5, -111.25"),
        ("lonlat", "(-111.25 -46.5)"),
        ("Location", "-46,5; -111,25"),
        ("coordinates", "[-111.25,-46.5]"),
        ("position", "46°30'S 111°15'W"),
        ("lat|lon", "4630.0000S|11115.0000W"),
        ("lat|NS|lon|EW", "4630.0|S|11115.0|W"),
        ("Latitude (S)|Longitude (W)", "46.5|111.25"),
        ("Lat south|Long_W", "-46.5|111.25"),
        ("LATITUDE N/S|LONGITUDE E/W", "46.5S|111.25W"),
        ("Lat|Lat Hemi|Lon|Lon Hemi", "46.5|S|111.25|W"),
        ("lat|lon|NS|EW", "46.5|111.25|Sur|Oeste"),
        ("lat_rad|lon_rad", "-0.8115781022|-1.9416787928"),
        ("position_lat|position_long", "-554766609|-1327264199"),
    ],
)
def test_more_ways_to_write_the_position(write, small_blocks, header, cells):
    path = write(table(f"time|{header}|note", *[f"{T}|{cells}|x"] * 12))
    assert {row[2:] for row in rows(path)} == {(-111.25, -46.5)}


def test_a_pair_that_could_be_either_way_round_is_asked_about(write):
    path = write(table("time,Location", f'{T},"46.5, 11.25"'))
    assert asked(path) == {"columns": {"time": "time", "lat_lon": "Location"}}
    assert rows(path, columns={"lon_lat": "Location"})[0][2:] == (46.5, 11.25)


def test_minutes_near_the_equator_are_not_degrees(write):
    path = write(table("time,lat,lon", f"{T},0030.0000N,00115.0000E", f"{T},0075.0N,00115.0E"))
    assert [row[2:] for row in rows(path)] == [(1.25, 0.5)]


def test_a_hemisphere_that_is_not_understood_is_not_east(write):
    path = write(table("time,lat,lon,EW", f"{T},46.5,11.5,O", f"{T},46.5,11.5,E"))
    assert read(path)[1].skipped == {"bad_position": 1}


@pytest.mark.parametrize(
    ("cells", "said"), [("4630.5,1115.5", "degrees and minutes"), ("111.5,46.5", "other way round")]
)
def test_positions_in_no_crs_get_their_likely_cause(write, cells, said):
    header = "time,lat,lon" if "minutes" in said else "time,y,x"
    assert said in questions(write(table(header, f"{T},{cells}")))[0].text


def test_a_suggested_crs_is_named(write):
    content = table("time,x,y", f"{T},408360.5,4256397.5")
    (choice,) = questions(write(content, "coyotes_utm12n.csv"))[0].choices
    assert (choice.value, choice.label) == ("EPSG:32612", "WGS 84 / UTM zone 12N (EPSG:32612)")
    assert asked(write(content, "epsg99999.csv")) == {"crs": None}


def with_column(name, values, leap=0):
    lines = (
        f"{value},{1718447400 + n},{46 + leap * values.index(value)},11.5"
        for n, value in enumerate(values)
    )
    return table(f"{name},time,lat,lon", *lines)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("id", ["F01"]),
        ("id", ["Ada", "Bo", "Cy"]),
        ("animal", [a + b for a in "ABCDE" for b in "aeiou"]),
        ("animal", ["Nan", "Nat"]),
        ("Individu", ["Léo", "Zoé"]),
        ("Halsband", ["101", "102"]),
    ],
)
def test_subjects_may_have_one_row_each(write, name, values):
    fixes, report = read(write(with_column(name, values)))
    assert (fixes["subject"].to_list(), report.files[0].named_after_file) == (values, None)


@pytest.mark.parametrize(
    "values", [["1"], ["1", "2"], ["0f8fad5b-d9cb-469f", "7c9e6679-7425-40de"]]
)
def test_rows_that_name_nobody_are_named_after_their_file(write, values):
    assert read(write(with_column("id", values)))[1].files[0].named_after_file == "track"


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (with_column("id", ["F01", "F02"]), "id"),
        (with_column("Kodas", ["a"] * 20 + ["b"] * 20, leap=0.3), "Kodas"),
        (
            table("user,vehicle_id,time,lat,lon", f"me,V1,{T},46,11", f"me,V2,{T},47,11"),
            "vehicle_id",
        ),
    ],
)
def test_a_column_that_may_name_subjects_is_asked_about(write, content, column):
    assert asked(write(content))["columns"]["subject"] == column
    assert len({row[0] for row in rows(write(content), columns={"subject": column})}) == 2


def test_blocks_of_one_calm_track_are_no_subjects(write):
    assert {row[0] for row in rows(write(with_column("Kodas", ["a"] * 9 + ["b"] * 9)))} == {"track"}


def test_two_columns_of_one_name_are_asked_about_if_they_differ(write):
    assert "columns" in asked(write(table("time,lat,lon,lat,lon", f"{T},45,10,46.5,11.5")))
    assert rows(write(table("time,lat,lon,lat,lon", f"{T},45,10,45,10")))[0][2:] == (10, 45)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [("Error", "No error", "CRC error"), ("Valid", "A", "V"), ("VALID", "SPS", "NO FIX")],
)
def test_only_a_bad_status_marks_a_fix(write, name, good, bad):
    fixes, _ = read(write(with_column(name, [good, bad, good, good])))
    assert fixes["flag"].is_not_null().to_list() == [False, True, False, False]


def test_gps_sent_by_satellite_is_gps(write):
    _, report = read(write(with_column("type", ["Iridium GPS", "Iridium"])))
    assert (report.fixes, report.skipped) == (1, {"not_gps": 1})


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (table("time,lat,lon", "1.61572E+12,46,11"), "last digits are lost"),
        (table("imei,time,lat,lon", f"3.00234E+14,{T},46,11"), "last digits are lost"),
        (table("time,lat,lon", "637408800.5,46,11"), "from 2001"),
        (table("time,lat,lon", "2021-03-14 10:00 EST,-34,151"), "Australia"),
        (table("date,hora,lat,lon", *["2021-03-14,mediodía,46,11"] * 3), "not a time of day"),
        (CLEAN + table("animal,time,lat,lon", f"Cy,{T},52,13"), "line 5: the header is repeated"),
        (table("time,lat,lon", "soon,46,11"), r"line 2 has a date or time [^.]*\.$"),
    ],
)
def test_values_that_would_be_misread_are_refused(write, content, said):
    with pytest.raises(InputError, match=said):
        read(write(content), timezone="UTC")


def test_an_example_of_a_bad_row_is_printable(write):
    (note,) = read(write(CLEAN + "Bo,2024-\0,1,2\n"))[1].notes
    assert note.isprintable() and r"(2024-\x00)" in note


def walk(header, step, every_s, start=(12.0, 30.0)):
    lines = (
        f"{1718447400 + every_s * n},{start[0] + step * n:.6f},{start[1] + step * (n % 3):.6f}"
        for n in range(20)
    )
    return "\n".join([header, *lines, ""])


@pytest.mark.parametrize(
    ("header", "step", "every_s"),
    [("time,x,y", 1.2, 1), ("time,X,Y", 2, 86_400), ("time,pos_x,pos_y", 0.02, 1)],
)
def test_local_metres_are_not_taken_for_degrees(write, header, step, every_s):
    path = write(walk(header, step, every_s))
    assert asked(path) == {"crs": None}
    assert rows(path, crs="EPSG:4326")[0][2:] == (12, 30)


def test_a_header_in_metres_is_never_degrees(write):
    assert asked(write(walk("time,x (m),y (m)", 1e-5, 1))) == {"crs": None}


@pytest.mark.parametrize(("header", "step"), [("time,x,y", 0.01), ("time,lon,lat", 2)])
def test_degrees_that_move_like_them_or_are_named_so_raise_no_question(write, header, step):
    assert rows(write(walk(header, step, 3600)))[0][2:] == (12, 30)


def test_pst_in_the_philippines_is_not_taken_for_californias(write):
    with pytest.raises(InputError, match=r"Philippines.*\+08:00"):
        read(write("time,lon,lat\n2024-01-15 10:30:00 PST,121.0,14.6\n"))
    there = rows(write("time,lon,lat\n2024-01-15 10:30:00 PST,-121.0,38.6\n"))
    assert there[0][1] == utc(2024, 1, 15, 18, 30)


def test_nmea_keeps_a_speed_of_zero_and_skips_a_gns_with_no_fix(write):
    content = (
        "$GPRMC,103000,A,5231.2000,N,01324.3000,E,0.0,0.0,150624,,\n"
        "$GNGNS,103001,5231.2000,N,01324.3000,E,NN,00,9.9,30.0,40.0,,\n"
    )
    fixes, report = read(write(content, "track.nmea"))
    assert fixes.select("speed_mps", "heading_deg").rows() == [(0, 0)]
    assert report.skipped == {"no_position": 1}


def test_a_grid_given_for_other_files_does_not_move_degrees_to_its_origin(write):
    assert asked(write(walk("time,x,y", 2, 86_400)), crs="EPSG:32612") == {"crs": None}


def test_subjects_that_are_not_told_apart_still_move_like_degrees(write):
    lines = (
        f"{1718447400 + 60 * minute + taxi},{121 + taxi / 10 + minute / 1000},31.2\n"
        for taxi in range(5)
        for minute in range(10)
    )
    assert rows(write("time,x,y\n" + "".join(lines)))[0][2:] == (121, 31.2)


def test_reading_leaves_the_users_own_proj_setting_alone(write):
    pyproj.network.set_network_enabled(True)
    try:
        # UTM on WGS 84 needs no grid, whatever the setting.
        found = rows(write("time,x,y\n1718447400,500000,1000000\n"), crs="EPSG:32633")
        assert found[0][2] == 15 and pyproj.network.is_network_enabled()
    finally:
        pyproj.network.set_network_enabled(False)


@pytest.mark.parametrize("typed", ["ada", "Ada.", "Ａda"])
def test_a_name_typed_in_two_ways_is_pointed_out(write, typed):
    path = write(f"animal,time,lon,lat\nAda,1718447400,1.5,2.5\n{typed},1718447460,1.5,2.5\n")
    with pytest.warns(UserWarning, match=f"'Ada' and '{typed}' look alike"):
        assert lachesis.read(path)["subject"].n_unique() == 2
