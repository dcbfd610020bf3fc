"""A table as people really save it gives the same fixes as a clean one."""

import re
import threading

import polars as pl
import pytest

from lachesis.errors import InputError
from lachesis.io import Reading
from tests.io.samples import CLEAN, EXPECTED, asked, read, rows, utc

HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)
SAVED = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padding": CLEAN.replace(",", " , "),
    "quotes": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "padded quotes": re.sub(r"[^,\n]+", r' "\g<0>"', CLEAN),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "no last line end": CLEAN.rstrip(),
    "title": "Field season 2024, site 3\n\nsep=,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing separators": HEADER + BODY.replace("\n", ",\n"),
    "two files joined": HEADER + LINES[0] + HEADER + "".join(LINES[1:]),
    "R's row names": HEADER + "".join(f"{n},{line}" for n, line in enumerate(LINES, 1)),
    "capitals": CLEAN.replace(HEADER, "ANIMAL_ID,Date Time,LONGITUDE (°),Latitude [deg]\n"),
    "unseen names": CLEAN.replace(HEADER, "Bear no.,Seen,Collar Lon,Collar Lat\n"),
    "minus signs": CLEAN.replace(",-", ",−"),
    "hemispheres": re.sub(r",-([\d.]+),-([\d.]+)", r",\1° W,S \2", CLEAN),
    "WKT": re.sub(r"([-\d.]+),([-\d.]+)\n", r"POINT (\1 \2)\n", CLEAN).replace("lon,lat", "wkt"),
}


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("chunked", [False, True])
def test_any_ordinary_form_reads_like_the_clean_file(write, request, how, chunked):
    if chunked:
        request.getfixturevalue("small_blocks")
    assert rows(write(SAVED[how])) == EXPECTED
    assert read(write(SAVED[how]))[1].skipped == {}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Björn", "cp1252"), ("Zoë Gélâ", "utf-8"), ("熊", "utf-8"), ("Медведь", "cp1251")],
)
def test_names_survive_their_encoding(write, name, encoding):
    assert rows(write(CLEAN.replace("Bo", name).encode(encoding)))[2][0] == name


def test_measurements_become_si_and_other_columns_stay_text(write):
    fixes, _ = read(
        write(
            "Tag,Time [UTC],Lat,Lon,Speed [km/h],Alt (ft),Course,HDOP,Sats,mode,code,flag\n"
            "007,2024-06-15 10:30,52.5,13.4,36,100,-1,1.5,7,walk,0012,x\n"
        )
    )
    assert fixes.drop("time", "lon", "lat").row(0, named=True) == {
        "subject": "007",
        "device": "007",
        "altitude_m": pytest.approx(30.48),
        "speed_mps": pytest.approx(10),
        "heading_deg": None,
        "dop": 1.5,
        "satellites": 7,
        "mode": "walk",
        "code": "0012",
        "flag_in_file": "x",
    }


def test_extras_can_be_left_out(write):
    (batch,) = Reading(write(CLEAN.replace("\n", ",note\n")), extras=False)
    assert batch.columns == ["subject", "time", "lon", "lat", "device"]


@pytest.mark.parametrize("written", [10, 36])
def test_the_positions_show_the_unit_of_a_bare_speed(write, written):
    lines = (f"{1718447400 + 10 * n},{52 + n * 0.0009},13.4,{written}\n" for n in range(20))
    fixes, _ = read(write("time,lat,lon,speed\n" + "".join(lines)))
    assert fixes["speed_mps"].to_list() == pytest.approx([10] * 20)


def test_a_speed_in_an_unknown_unit_stays_the_users_column(write):
    fixes, _ = read(write("time,lat,lon,speed\n1718447400,52.1,13.4,396\n"))
    assert "speed_mps" not in fixes and fixes["speed"].to_list() == ["396"]


def test_line_breaks_and_stray_quotes_in_cells_keep_rows_and_line_numbers(write, small_blocks):
    notes = ['"two\n' + "long " * 30 + '\nlines"', '5" snow', "fine"]
    lines = (line.replace("\n", f",{note}\n") for line, note in zip(LINES, notes, strict=True))
    fixes, report = read(write("animal,time,lon,lat,note\n" + "".join(lines) + "Bo,soon,1,2,\n"))
    assert fixes["note"].to_list() == [notes[0].strip('"'), '5" snow', "fine"]
    assert "line 7 has a date or time that cannot be read (soon)" in report.notes[0]


def test_a_row_with_too_many_cells_is_not_read_from_the_wrong_ones(write):
    _, report = read(write(CLEAN + "Bo,2024-06-17T00:00:00Z,13,4,52,5\n"))
    assert report.skipped == {"malformed": 1}


def test_commas_for_both_columns_and_decimals_are_refused(write):
    with pytest.raises(InputError, match="line 2: commas separate both"):
        read(write(CLEAN.replace(".", ",")))


def test_degrees_minutes_and_seconds_and_hemisphere_columns(write):
    sexagesimal = "time,lat,lon\n1718447400,52°30'36\"S,13°24.6'E\n"
    sides = "time,lat,N/S,lon,E/W\n1718447400,52.51,S,13.41,E\n"
    assert rows(write(sexagesimal))[0][2:] == rows(write(sides))[0][2:] == (13.41, -52.51)


def test_longitudes_may_run_to_360_but_a_stray_one_is_bad(write):
    def longitudes(*values):
        text = "time,lat,lon\n" + "".join(f"1718447400,5.5,{lon}\n" for lon in values)
        return read(write(text))[0]["lon"].to_list()

    assert longitudes(179.5, 180.5) == [179.5, -179.5]
    assert longitudes(13.5, 13.6, 213.5) == [13.5, 13.6]


def test_each_row_is_projected_in_its_own_utm_zone(write):
    path = write(
        "time,easting,northing,utm_zone\n1718447400,500000,4000000,12S\n"
        "1718447460,500000,4000000,13S\n1718447520,0,0,\n"
    )
    assert asked(path) == {"crs": "EPSG:32612"}
    assert [row[2] for row in rows(path, crs="32612")] == [-111, -105]


@pytest.mark.parametrize("name", ["id", "uid", "Serial no"])
def test_an_id_that_numbers_the_rows_is_no_subject(write, name):
    numbered = f"{name},time,lon,lat\n" + "".join(
        f"{n},{1718447400 + n},1.5,2.5\n" for n in range(30)
    )
    assert {row[0] for row in rows(write(numbered))} == {"track"}
    assert rows(write(CLEAN.replace("animal", "id"))) == EXPECTED


def test_a_vendors_banner_names_the_collar_and_utc_beats_local_time(write):
    path = write(
        "Collar report\nCTN,70A\n\nLMT_Date,LMT_Time,UTC_Date,UTC_Time,Latitude,Longitude\n"
        "14/06/2024,23:30:00,15/06/2024,05:30:00,47.2,-115.8\n"
    )
    assert rows(path) == [("70A", utc(2024, 6, 15, 5, 30), -115.8, 47.2)]


def test_a_file_that_is_mostly_misread_is_refused(write):
    with pytest.raises(InputError, match=r"line 5 has a position .* 20 of the 23 rows"):
        read(write(CLEAN + "Bo,2024-06-17T00:00:00Z,52.5,113.4\n" * 20))


def test_a_column_keeps_one_type_across_files(write, tmp_path):
    typed = pl.read_csv(write(CLEAN)).with_columns(note=1)
    typed.write_parquet(tmp_path / "typed.parquet")
    fixes, _ = read([write(CLEAN.replace("\n", ",note\n")), tmp_path / "typed.parquet"])
    assert fixes["note"].to_list() == ["note"] * 3 + ["1"] * 3


@pytest.mark.parametrize("name", ["*", "^.*$"])
def test_a_column_name_is_never_a_pattern(write, name):
    assert read(write(CLEAN.replace("\n", f",{name}\n")))[0][f"({name})"].to_list() == [name] * 3


@pytest.mark.parametrize("odd", ["", "NA", "nan", "200.5", "13°30'E", '"13,5"', " 13.5 "])
def test_odd_rows_read_the_same_late_in_a_long_file(write, request, odd):
    path = write(CLEAN + BODY * 9 + f"\n,,,\nBo,2024-06-17T00:00:00Z,{odd},52.5\n" + BODY * 9)
    whole, whole_report = read(path)
    request.getfixturevalue("small_blocks")
    fixes, report = read(path)
    assert fixes.equals(whole) and report == whole_report
    assert report.rows == 58


def test_a_fault_late_in_a_long_file_is_raised_and_leaves_no_thread(write, small_blocks):
    threads = threading.active_count()
    with pytest.raises(InputError, match="line 62: the file is cut short"):
        read(write(HEADER + BODY * 20 + "Bo,2024-06-17T00:0"))
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("Occupancy", "1 0 NA", [True, False, None]),
        ("is_occupied", "Vacant OCCUPIED true", [False, True, True]),
        ("occupancy", "0 1 3", None),
    ],
)
def test_a_taxi_is_occupied_or_not(write, name, values, expected):
    lines = [f"2024-06-15T08:0{n}Z,13.4,52.5,{value}" for n, value in enumerate(values.split())]
    fixes, _ = read(write("\n".join([f"time,lon,lat,{name}", *lines])))
    assert (fixes["occupied"].to_list() if "occupied" in fixes else None) == expected
