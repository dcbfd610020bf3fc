"""Whatever is done to a file, reading it gives a result or an `InputError`."""

import gzip
import io
import json
import re
import struct
import zipfile
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qsl

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from fitdecode.utils import compute_crc
from hypothesis import given, note, settings
from hypothesis import strategies as st

from apps.live import protocols
from apps.live.api.sending import _json
from lachesis import loading
from lachesis.analyses.inputs import entered
from lachesis.errors import InputError
from lachesis.io.layers.pois import describe_layers
from lachesis.learning.files import ModelFile, maker_of
from tests.io.samples import CLEAN, rows, zipped
from tests.io.sensors.recordings import recording
from tests.io.sensors.test_exports import phyphox, sensor_logger
from tests.io.test_formats import LINE, PLT, SAMPLES, A, B, content_of, feature, nmea

ANSWERS = {"timezone": "Europe/Rome", "date_order": "dmy"}
# Digits; a word, number or time; a value in JSON; an innermost list or object; an element in XML.
TOKENS = [
    rb"\d+",
    rb"[\w.:+-]+",
    rb'(?<=[:,[]) ?("[^"]*"(?!:)|[-\d.]+)',
    rb"\[[^][]*\]|\{[^{}]*\}|<(\w+)>[^<]*</\1>",
]
ODD = [
    *b'null true [] {} [[]] [null] [1,"a"] {"a":1} "" "a" "\\ud800" "\\u0000" "1e999"'.split(),
    *b"0 -1 61 9999 1e18 -1e308 1e999 nan inf 99999999999999999999 9999-12-31T23:59:59Z".split(),
    *(b"", b" ", b"\n", b"\0", b"\xff", b'"', b",", b"<", b"&", b"*", b"^.*$", "٣²".encode()),
]


def damaged(content, random):
    """The content cut short, spliced or corrupted, or most often with odd values in it."""
    for _ in range(random.choice([1, 1, 1, 2, 3])):
        start, other = random.randint(0, len(content)), random.randint(0, len(content))
        length = random.randint(1, 40)
        edits = [
            (start, len(content), b""),
            (start, start + length, b""),
            (start, start, content[other : other + length]),
            (start, start + 1, random.randbytes(1)),
        ]
        for pattern in TOKENS:
            if tokens := list(re.finditer(pattern, content)):
                puts = random.choice(tokens)[0], *random.sample(ODD, 2)
                edits += [(*random.choice(tokens).span(), put) for put in puts]
        start, end, put = random.choice(edits)
        content = content[:start] + put + content[end:]
    return content


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def through_gdal(folder, name, shape, **columns):
    (folder := folder / name).mkdir(exist_ok=True)
    table = pa.table({key: [value] for key, value in (columns | {"geometry": shape.wkb}).items()})
    pyogrio.write_arrow(
        table,
        folder / name,
        geometry_name="geometry",
        geometry_type=shape.geom_type,
        crs="EPSG:4326",
    )
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def with_true_sums(name, content):
    """Or else all damage would end at the checksum."""
    if name.endswith(".fit") and len(content) > 2:
        return content[:-2] + struct.pack("<H", compute_crc(content[:-2]))
    if name.endswith(".nmea"):
        return nmea(*re.findall(r"\$(.*)\*", content.decode(errors="ignore"))).encode()
    return content


def as_track(path, **answers):
    loading.load(path, ANSWERS | answers, sensors=True)


def as_geoparquet(path):
    table = pa.table({"time": [A], "shape": [POINT.wkb]})
    pq.write_table(table.replace_schema_metadata({"geo": path.read_bytes()}), path)
    as_track(path)


def as_input(name, path):
    entered({name: path}, ANSWERS)


def as_pois(path):
    describe_layers(path)
    as_input("pois", path)


def as_model(path):
    maker_of(pl.DataFrame({"file": [path.read_bytes()]}))


def as_message(read, path):
    read(path.read_bytes())


TYPED = pl.read_csv(CLEAN.encode(), try_parse_dates=True)
WORKBOOK = written(TYPED.with_columns(pl.col("time").dt.replace_time_zone(None)).write_excel)
SHAKEN = recording(seconds=2, rate_hz=5).with_columns(pl.col(pl.Float64).round(4))
POINT, ROAD = shapely.Point(LINE[0]), shapely.LineString(LINE)
POND = [[[13, 52], [13.1, 52], [13.1, 52.1], [13, 52]]]
OSM = (
    '<osm version="0.6"><node id="1" lat="52.5" lon="13.4"><tag k="amenity" v="cafe"/></node>'
    '<node id="2" lat="52.6" lon="13.5"/><way id="3"><nd ref="1"/><nd ref="2"/>'
    '<tag k="highway" v="primary"/><tag k="maxspeed" v="30 mph"/></way></osm>'
)


def spans(kind, value):
    return f"subject,start,end,{kind}\nAda,{A},{B},{value}\nBo,{A},{B},{value}\n"


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": features})


def short(files):
    return {name: "".join(text.splitlines(True)[:8]) for name, text in files.items()}


# By name: a reader, and a file, an archive's files, or a function of a folder that makes those.
CASES = {
    **{f"{name}.track": (as_track, content_of(name)) for name in SAMPLES.keys() - {"FIT", "NMEA"}},
    "walk.fit": (as_track, content_of("FIT")),
    "walk.nmea": (as_track, content_of("NMEA")),
    "plain.csv": (as_track, CLEAN),
    "typed.csv": (
        as_track,
        "Collar 7\n\nID;Date;Time;Latitude;Longitude;Speed (km/h);HDOP\n"
        "Ada;15/06/2024;10:30;52°31'12\"N;13°24'18\"E;4,5;1\n"
        "Ada;15/06/2024;10:31;52°31'15\"N;13°24'21\"E;0;2\n",
    ),
    "utm.csv": (
        partial(as_track, crs="EPSG:32633"),
        "tag,epoch,easting,northing,utm zone\n7,1718447400,391779,5820072,33N\n",
    ),
    "plain.csv.gz": (as_track, gzip.compress(CLEAN.encode(), mtime=0)),
    "plain.parquet": (as_track, written(partial(TYPED.write_parquet, compression="uncompressed"))),
    "GeoParquet's metadata": (
        as_geoparquet,
        '{"primary_column":"shape","columns":{"shape":{"crs":"EPSG:4326"}}}',
    ),
    "plain.xlsx": (as_track, WORKBOOK),
    "opened.xlsx": (as_track, unzipped(WORKBOOK)),
    "archive.zip": (as_track, written(partial(zipped, members={"walk.csv": CLEAN}))),
    "geolife.zip": (
        as_track,
        {
            "020/Trajectory/a.plt": PLT + "39.9,116.3,0,100,0,2008-10-23,02:53:04\r\n" * 2,
            "020/labels.txt": "Start Time\tEnd Time\tMode\n"
            "2008/10/23 02:53:00\t2008/10/23 02:53:10\tbus\n",
        },
    ),
    "deployed.zip": (
        as_track,
        {
            "fixes.csv": CLEAN.replace("animal", "tag-id"),
            "deployments.csv": f"animal-id,tag-id,deploy-on-date,deploy-off-date\nCy,Ada,{A},{B}\n",
        },
    ),
    "shapefile.zip": (as_track, partial(through_gdal, name="a.shp", shape=POINT, time=A)),
    "geopackage.zip": (as_track, partial(through_gdal, name="a.gpkg", shape=POINT, time=A)),
    "sensors.csv": (as_track, SHAKEN.write_csv()),
    "sensors in epochs.csv": (
        as_track,
        SHAKEN.with_columns(pl.col("time").dt.epoch("ms")).write_csv(),
    ),
    "sensor logger.zip": (as_track, short(sensor_logger())),
    "phyphox.zip": (as_track, short(phyphox())),
    "pois.csv": (
        as_pois,
        "name,type,lon,lat,radius_m,season,opening_hours,valid_from\n"
        "Weir,dam,13.4,52.5,30,May-Sep,Mo-Fr 08:00-17:00,2024-01-01\n",
    ),
    "pois.geojson": (
        as_pois,
        collection(feature("Point", LINE[0], name="Weir"), feature("Polygon", POND, type="pan")),
    ),
    "pois.kml": (
        as_pois,
        "<kml><Document><Placemark><name>Weir</name><Point><coordinates>13.4,52.5</coordinates>"
        "</Point></Placemark></Document></kml>",
    ),
    "pois.gpx": (as_pois, '<gpx><wpt lat="52.5" lon="13.4"><name>Weir</name></wpt></gpx>'),
    "pois.osm": (as_pois, OSM),
    "pois in a shapefile.zip": (as_pois, partial(through_gdal, name="b.shp", shape=ROAD, type="a")),
    "pois in a geopackage.zip": (
        as_pois,
        partial(through_gdal, name="b.gpkg", shape=ROAD, type="a"),
    ),
    "roads.csv": (partial(as_input, "speed_limits"), f'maxspeed,wkt\n50;70,"{ROAD.wkt}"\n'),
    "roads.geojson": (
        partial(as_input, "speed_limits"),
        collection(feature("LineString", LINE, maxspeed="30 mph")),
    ),
    "categories.csv": (partial(as_input, "categories"), "category,activity\ndam,drinking\n"),
    "checks.csv": (partial(as_input, "checks"), spans("activity", "kill")),
    "modes.csv": (partial(as_input, "mode_labels"), spans("mode", "Taxi")),
    "events.csv": (partial(as_input, "event_labels"), spans("event", "Left turn")),
    "roles.csv": (partial(as_input, "role_labels"), spans("role", "driver")),
    "model.safetensors": (as_model, ModelFile({"analysis": "a"}, {"w": np.ones(2)}).to_bytes()),
    "live batch": (
        partial(as_message, protocols.batch),
        json.dumps({"fixes": [{"time": A, "lon": 13.4, "lat": 52.5, "subject": "Ada"}]}),
    ),
    "live OwnTracks": (
        partial(as_message, lambda body: protocols.owntracks(_json(body))),
        '{"_type":"location","tst":1718447400,"lon":13.4,"lat":52.5,"vel":4,"cog":9,"alt":3}',
    ),
    "live Traccar": (
        partial(as_message, lambda body: protocols.traccar_json(_json(body))),
        json.dumps({"location": {"timestamp": A, "coords": {"longitude": 13, "latitude": 52}}}),
    ),
    "live OsmAnd": (
        partial(
            as_message,
            lambda body: protocols.traccar_query(dict(parse_qsl(body.decode("latin-1")))),
        ),
        "timestamp=2024-06-15 10:30:00&location=52.5,13.4&speed=4&bearing=9&valid=1",
    ),
}


def encoded(content):
    return content.encode() if isinstance(content, str) else content


def saved(path, sample):
    if isinstance(sample, dict):
        return zipped(path, sample)
    path.write_bytes(encoded(sample))
    return path


def with_damage(name, sample, random):
    if not isinstance(sample, dict):
        content = damaged(encoded(sample), random)
        return with_true_sums(name, content) if random.random() < 0.8 else content
    member = random.choice(list(sample))
    return sample | {member: damaged(encoded(sample[member]), random)}


@pytest.mark.parametrize("name", sorted(CASES))
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    read, sample = CASES[name]
    sample = sample(tmp_path) if callable(sample) else sample
    read(saved(tmp_path / name, sample))

    # GDAL is slow to open OpenStreetMap, however small the file.
    @settings(max_examples=2 if name.endswith(".osm") else 8)
    @given(st.randoms(use_true_random=True))
    def survives(random):
        note(repr(broken := with_damage(name, sample, random)))
        with suppress(InputError):
            read(saved(tmp_path / name, broken))

    survives()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("GeoParquet's metadata", '{"primary_column":"shape","columns":{"shape":-1}}', "damaged"),
        ("roads.csv", f'maxspeed,wkt\n٣٠,"{ROAD.wkt}"\n', "No road"),
    ],
)
def test_what_once_crashed_is_refused(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=cause):
        CASES[name][0](saved(tmp_path / name, content))


def test_an_unreadable_utm_zone_is_taken_from_the_answer(tmp_path):
    path = saved(tmp_path / "utm.csv", CASES["utm.csv"][1].replace("33N", "٣٣N"))
    assert rows(path, crs="EPSG:32633")[0][2:] == pytest.approx(LINE[0], abs=1e-3)


def test_an_nmea_sentence_with_a_date_and_no_time_is_skipped(tmp_path):
    path = saved(tmp_path / "walk.nmea", nmea("GPRMC,,V,,,,,,,150624,,") + SAMPLES["NMEA"])
    assert len(rows(path)) == 2
