import json
import struct
from datetime import datetime
from functools import reduce
from operator import xor

import numpy as np
import polars as pl
import pyarrow as pa
import pyogrio
import pytest
import shapely
import xlsxwriter
from fitdecode.utils import compute_crc
from hypothesis import given, settings
from hypothesis import strategies as st

from lachesis.errors import InputError
from lachesis.io import Reading, Source, markup
from lachesis.io.formats import gpx
from lachesis.io.geometry import with_points
from lachesis.io.rows import table
from tests.io.samples import CLEAN, EXPECTED, asked, read, rows, utc, zipped

A, B = "2024-06-15T10:30:00Z", "2024-06-15T10:31:00Z"
TWO = [row[1:] for row in EXPECTED[:2]]
POINTS = [(A, 13.405, 52.52), (B, 13.406, 52.521)]
LINE = [[13.405, 52.52], [13.406, 52.521]]
PLT = "Geolife trajectory\r\nWGS 84\r\nAltitude is in Feet\r\nReserved 3\r\n0,2,255\r\n0\r\n"


def each(template):
    return "".join(template.format(time=time, lon=lon, lat=lat) for time, lon, lat in POINTS)


def feature(kind, coordinates, **properties):
    return {
        "type": "Feature",
        "geometry": {"type": kind, "coordinates": coordinates},
        "properties": properties,
    }


def nmea(*sentences):
    return "".join(f"${body}*{reduce(xor, body.encode()):02X}\r\n" for body in sentences)


def fit():
    body = struct.pack("<BBBHB9B", 0x40, 0, 0, 20, 3, 253, 4, 0x86, 0, 4, 0x85, 1, 4, 0x85)
    for time, lon, lat in TWO:
        seconds = int((time - utc(1989, 12, 31)).total_seconds())
        body += struct.pack("<BIii", 0, seconds, round(lat * 2**31 / 180), round(lon * 2**31 / 180))
    content = struct.pack("<BBHI4s", 12, 16, 100, len(body), b".FIT") + body
    return content + struct.pack("<H", compute_crc(content))


def segments(point):
    path = [{"point": point.format(lat, lon), "time": time} for time, lon, lat in POINTS]
    return [{"startTime": A, "timelinePath": path}]


SAMPLES = {
    "GPX": '<gpx xmlns="http://www.topografix.com/GPX/1/1"><wpt lat="1" lon="1"/><trk><trkseg>'
    + each('<trkpt lat="{lat}" lon="{lon}"><time>{time}</time></trkpt>')
    + "</trkseg></trk><extensions/></gpx>",
    "GPX waypoints": "<gpx><metadata/>"
    + each('<wpt lat="{lat}" lon="{lon}"><time>{time}</time></wpt>')
    + "</gpx>",
    "KML track": '<kml xmlns:gx="gx:"><Placemark><gx:Track>'
    + each("<when>{time}</when>")
    + each("<gx:coord>{lon} {lat} 5</gx:coord>")
    + "</gx:Track></Placemark></kml>",
    "KML points": "<kml>"
    + each(
        "<Placemark><TimeStamp><when>{time}</when></TimeStamp>"
        "<Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
    )
    + "</kml>",
    "TCX": "  <TrainingCenterDatabase>"
    + each(
        "<Trackpoint><Time>{time}</Time><Position><LatitudeDegrees>{lat}</LatitudeDegrees>"
        "<LongitudeDegrees>{lon}</LongitudeDegrees></Position></Trackpoint>"
    )
    + "</TrainingCenterDatabase>",
    "FIT": fit(),
    "NMEA": nmea(
        "GPGGA,103000,5231.2000,N,01324.3000,E,1,05,1.6,209.8,M,,M,,",
        "GPRMC,103000,A,5231.2000,N,01324.3000,E,0.1,138.9,150624,,",
        "GPRMC,103030,V,,,,,,,150624,,",
        "GNGGA,103100,5231.2600,N,01324.3600,E,1,05,1.6,209.8,M,,M,,",
    ),
    "OwnTracks": "".join(
        f'{B}\t*  \t{{"_type":"location","tst":{int(time.timestamp())},"lon":{lon},"lat":{lat}}}\n'
        for time, lon, lat in TWO
    ),
    "OwnTracks JSON": {
        "data": [{"_type": "location", "tst": t.timestamp(), "lon": x, "lat": y} for t, x, y in TWO]
    },
    "JSON lines": each('{{"time": "{time}", "lon": {lon}, "lat": {lat}, "note": "[{{\\""}}\n'),
    "GeoJSON points": {"features": [feature("Point", [x, y], time=t) for t, x, y in POINTS]},
    "GeoJSON line": feature("LineString", LINE, coordTimes=[A, B]),
    "GeoJSON lines": feature(
        "MultiLineString", [LINE[:1], LINE[1:]], coordinateProperties={"times": [[A], [B]]}
    ),
    "MF-JSON": {
        "type": "Feature",
        "temporalGeometry": {"type": "MovingPoint", "datetimes": [A, B], "coordinates": LINE},
    },
    "Google Records": {
        "locations": [
            {
                "timestampMs": f"{t.timestamp():.0f}000",
                "latitudeE7": round(y * 1e7),
                "longitudeE7": round(x * 1e7),
            }
            for t, x, y in TWO
        ]
    },
    "Google Android": {"semanticSegments": segments("{}°, {}°")},
    "Google iOS": [
        {
            "startTime": A,
            "timelinePath": [
                {"point": f"geo:{lat},{lon}", "durationMinutesOffsetFromStartTime": str(minutes)}
                for minutes, (lon, lat) in enumerate(LINE)
            ],
        }
    ],
    "Google history": {
        "timelineObjects": [
            {
                "activitySegment": {
                    "simplifiedRawPath": {
                        "points": [
                            {"timestamp": t, "lngE7": x * 1e7, "latE7": y * 1e7}
                            for t, x, y in POINTS
                        ]
                    }
                }
            }
        ]
    },
}


def content_of(name):
    sample = SAMPLES[name]
    text = json.dumps(sample) if isinstance(sample, dict | list) else sample
    return text.encode() if isinstance(text, str) else text


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_known_by_its_content(write, name):
    assert rows(write(content_of(name), "walk")) == [("walk", *row) for row in TWO]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_refuses_a_file_that_was_cut_short(write, name):
    with pytest.raises(InputError, match="cut short"):
        read(write(content_of(name)[:-5], "walk"))


def test_kmz_is_named_after_the_archive(tmp_path):
    assert rows(zipped(tmp_path / "walk.kmz", {"doc.kml": SAMPLES["KML track"]}))[0][0] == "walk"


@pytest.mark.parametrize("feed", [7, 50, 333])
def test_gpx_loses_nothing_wherever_it_is_split(write, monkeypatch, feed):
    monkeypatch.setattr(markup, "FEED_BYTES", feed)
    monkeypatch.setattr(gpx, "CHUNK_RECORDS", 2)
    plain = each('<trkpt lat="{lat}" lon="{lon}"><time>{time}</time></trkpt>')
    rich = plain.replace("</time>", "</time><extensions><speed>2</speed><hr>90</hr></extensions>")
    tracks = (
        f"<trk><name>{name}</name><trkseg>{points}<extensions/></trkseg>"
        f"<trkseg/><trkseg>{points}</trkseg></trk>"
        for name, points in (("out", plain), ("back", rich))
    )
    fixes, _ = read(write(f"<gpx>{''.join(tracks)}<extensions/></gpx>"))
    assert fixes.select("time", "lon", "lat").rows() == TWO * 4
    assert (
        fixes.select("track", "speed_mps", "hr").rows()
        == [("out", None, None)] * 4 + [("back", 2, "90")] * 4
    )


def test_a_property_that_appears_late_still_has_its_role(write, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_RECORDS", 1)
    features = [
        feature("Point", LINE[0], time=A),
        feature("Point", LINE[1], time=B, accuracy=5, ok=True),
    ]
    fixes, _ = read(write(json.dumps({"features": features})))
    assert fixes.select("accuracy_m", "ok").rows() == [(None, None), (5, "true")]


def test_geojson_may_state_a_crs_or_leave_it_open(write):
    projected = {"features": [feature("Point", [500_000, 0.5], time=A)]}
    crs = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32633"}}
    assert "crs" in asked(write(json.dumps(projected)))
    assert rows(write(json.dumps({"crs": crs} | projected)), crs="EPSG:32612")[0][2] == 15


def test_moving_features_with_no_names_stay_apart(write):
    collection = {"type": "FeatureCollection", "features": [SAMPLES["MF-JSON"]] * 2}
    assert {row[0] for row in rows(write(json.dumps(collection)))} == {"track 1", "track 2"}


def test_google_visits_stand_in_for_missing_fixes(write):
    visit = {
        "startTime": A,
        "endTime": B,
        "visit": {"topCandidate": {"placeLocation": "geo:52.5,13.4"}},
    }
    fixes, report = read(write(json.dumps([visit])))
    assert fixes["time"].to_list() == [row[0] for row in TWO] and "visits" in report.notes[0]


def test_nmea_carries_the_date_over_midnight_and_checks_sums(write):
    good = nmea(
        "GPRMC,235959,A,5231.2,S,01324.3,W,10,90,311224,,",
        "GPGGA,000001,5231.2,S,01324.3,W,1,05,1.6,209.8,M,,M,,",
    )
    fixes, report = read(write(good + good.splitlines()[1].replace("5231", "5331") + "\n"))
    assert fixes.select("time", "lat").row(1) == (utc(2025, 1, 1, 0, 0, 1), -52.52)
    assert report.skipped == {"malformed": 1}


def test_geolife_is_read_by_person_with_modes(write, tmp_path):
    line = "{},116.3,0,{},0,2008-10-23,02:53:{}\r\n"
    write(
        PLT + line.format(39.9, 100, "04") + line.format(39.9, -777, 10),
        "Data/020/Trajectory/a.plt",
    )
    write(PLT + line.format(39.9, 0, 20) + line.format(400, 0, 30), "Data/020/Trajectory/b.plt")
    write(PLT + line.format(39.9, 0, 20), "Data/021/Trajectory/a.plt")
    write(
        "Start Time\tEnd Time\tMode\n2008/10/23 02:53:00\t2008/10/23 02:53:10\tbus\n",
        "Data/020/labels.txt",
    )
    fixes, report = read(tmp_path / "Data")
    assert fixes.select("subject", "mode", pl.col("altitude_m").round(2)).rows() == [
        ("020", "bus", 30.48),
        ("020", "bus", None),
        ("020", None, 0),
        ("021", None, 0),
    ]
    assert "b.plt, line 8 has a position that cannot be read" in report.notes[0]
    assert len(list(Reading(tmp_path / "Data"))) == 1
    for part in ("020", "020/Trajectory", "020/Trajectory/a.plt"):
        assert rows(tmp_path / "Data" / part)[0][:2] == ("020", utc(2008, 10, 23, 2, 53, 4))


def test_a_workbook_with_notes_a_title_and_typed_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "bear.xlsx", {"remove_timezone": True}) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["Site", "Alps"])
        sheet = book.add_worksheet("Fixes")
        sheet.write("B2", "Season 2024")
        sheet.write_row("B4", ["Date", "Time", "Lon", "Lat"])
        for row, (time, lon, lat) in enumerate([*TWO, (datetime.fromisoformat(B), 0, 0)], 4):
            sheet.write_datetime(row, 1, time.date(), book.add_format({"num_format": "d/m/yy"}))
            sheet.write_datetime(row, 2, time.time(), book.add_format({"num_format": "hh:mm"}))
            sheet.write_row(row, 3, [lon, lat])
    assert rows(tmp_path / "bear.xlsx", timezone="UTC") == [("bear", *row) for row in TWO]
    assert "sheet Fixes, row 7" in read(tmp_path / "bear.xlsx", timezone="UTC")[1].notes[0]


def test_parquet_keeps_its_types_and_asks_about_naive_times(write, tmp_path):
    typed = pl.read_csv(write(CLEAN), try_parse_dates=True).with_columns(weight=pl.lit(3, pl.Int8))
    typed.with_columns(pl.col("time").dt.convert_time_zone("Asia/Tokyo")).write_parquet(
        tmp_path / "a"
    )
    typed.with_columns(pl.col("time").dt.replace_time_zone(None)).write_parquet(tmp_path / "b")
    assert rows(tmp_path / "a") == rows(tmp_path / "b", timezone="UTC") == EXPECTED
    assert read(tmp_path / "a")[0].schema["weight"] == pl.Int8
    assert "timezone" in asked(tmp_path / "b")


@pytest.mark.parametrize("suffix", ["gpkg", "shp"])
def test_gis_layers_are_unprojected(tmp_path, suffix):
    points = pa.table(
        {"animal": ["Ada"], "time": [A], "geometry": [shapely.Point(500_000, 1e6).wkb]}
    )
    pyogrio.write_arrow(
        points,
        tmp_path / f"fixes.{suffix}",
        geometry_name="geometry",
        geometry_type="Point",
        crs="EPSG:32633",
    )
    members = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    fixes, report = read(zipped(tmp_path / "fixes.zip", members))
    assert fixes.select("subject", "time", "lon", "lat").rows() == [
        ("Ada", TWO[0][0], pytest.approx(15), pytest.approx(9.0466, abs=1e-4))
    ]
    assert report.notes == []


@settings(max_examples=40)
@given(st.lists(st.sets(st.sampled_from(["ele", "hdop", "sat"])), min_size=1, max_size=6))
def test_gpx_values_stay_with_their_points(tmp_path_factory, shapes):
    path = tmp_path_factory.mktemp("gpx") / "walk.gpx"
    insides = (
        "".join(f"<{tag}>{n}</{tag}>" for tag in sorted(tags)) for n, tags in enumerate(shapes)
    )
    points = "".join(f'<trkpt lat="1" lon="2"><time>{A}</time>{each}</trkpt>' for each in insides)
    path.write_text(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")
    for n, row in enumerate(read(path)[0].iter_rows(named=True)):
        for tag in ("ele", "hdop", "sat"):
            assert row.get(gpx.RENAMED[tag]) == (n if tag in shapes[n] else None)


def test_a_shapefile_given_by_its_path_brings_its_other_parts(tmp_path):
    point = shapely.to_wkb([shapely.Point(13.405, 52.52)])
    times = [np.array(["2024-06-15T10:30:00Z"], object)]
    path = tmp_path / "Ada.shp"
    pyogrio.raw.write(path, point, times, ["time"], geometry_type="Point", crs="EPSG:4326")
    assert rows(path) == EXPECTED[:1]
    with pytest.raises(InputError, match="only part of a Shapefile"):
        read(Source(path, "Ada.shp"))


@pytest.mark.parametrize(
    ("status", "ending", "kept"),
    [("A", ",A,V", 1), ("A", ",", 1), ("D", ",R,S", 1), ("A", ",N,V", 0), ("V", ",A,V", 0)],
)
def test_rmc_is_judged_by_its_status_and_mode_alone(write, status, ending, kept):
    sentence = "GNRMC,{},{},5231.2000,N,01324.3000,E,0.1,,150624,,{}"
    content = nmea(sentence.format("103000", "A", ""), sentence.format("103100", status, ending))
    assert [row[1:] for row in rows(write(content))] == [
        (time, 13.405, 52.52) for time, *_ in TWO[: 1 + kept]
    ]


def test_gns_gives_its_dilution_of_precision(write):
    content = nmea("GPZDA,103000,15,06,2024,,", "GNGNS,103000,5231.2,N,01324.3,E,AN,09,0.5,3,4,,")
    assert read(write(content))[0]["dop"].to_list() == [0.5]


def test_a_gpx_point_that_had_no_fix_is_skipped(write):
    point = f'<trkpt lat="1" lon="2"><time>{A}</time><fix>{{}}</fix></trkpt>'
    points = "".join(map(point.format, ("none", "3d")))
    fixes, report = read(write(f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>"))
    assert fixes["fix_type"].to_list() == ["3d"] and report.skipped == {"failed_fix": 1}


def test_owntracks_messages_with_no_topic_still_have_a_subject(write):
    message = {"_type": "location", "tst": 1718447400, "lon": 1.5, "lat": 2.5, "tid": "jp"}
    content = json.dumps([message, message | {"topic": "owntracks/jane/phone"}])
    assert [row[0] for row in rows(write(content))] == ["jp", "jane"]


def test_a_shapefile_whose_attributes_are_cut_short_is_refused(tmp_path):
    points, times = shapely.to_wkb(shapely.points(LINE)), [np.array([A, B], object)]
    path, dbf = tmp_path / "Ada.shp", tmp_path / "Ada.dbf"
    pyogrio.raw.write(path, points, times, ["time"], geometry_type="Point", crs="EPSG:4326")
    dbf.write_bytes(dbf.read_bytes()[:-10])
    with pytest.raises(InputError, match=r"\.dbf file of .*Ada\.shp is cut short"):
        read(path)


@pytest.mark.parametrize("byte_order", [0, 1])
def test_points_in_wkb_of_either_byte_order(byte_order):
    stored = shapely.to_wkb([shapely.Point(1.5, -2), shapely.Point(), None], byte_order=byte_order)
    points = with_points(pl.DataFrame({"wkb": stored.tolist()}), "wkb")
    assert points.rows() == [(1.5, -2), (None, None), (None, None)]
