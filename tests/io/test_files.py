"""Folders, archives, limits and bad input."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile

import pytest
import xlsxwriter

from lachesis.errors import InputError
from lachesis.io import limits
from tests.io.samples import CLEAN, EXPECTED, read, rows, zipped

NAMELESS = "time,lon,lat\n1718447400,1.5,2.5\n"


def test_gzip_zip_and_folders_nest(write, tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"track.csv.gz": gzip.compress(CLEAN.encode())})
    write(
        zipped(tmp_path / "outer.zip", {"in/inner.zip": inner.read_bytes()}).read_bytes(), "data/x"
    )
    assert rows(tmp_path / "data") == EXPECTED


def tarred(path, members, mode="w"):
    with tarfile.open(path, mode) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content.encode()))
        link = tarfile.TarInfo("link.csv")
        link.type, link.linkname = tarfile.SYMTYPE, next(iter(members))
        archive.addfile(link)
    return path


@pytest.mark.parametrize("packing", ["", "gz", "bz2", "xz"])
def test_tar_archives(tmp_path, packing):
    members = {"./in/a.csv": CLEAN, "./in/ben.csv": NAMELESS, "./in/._a.csv": "\0\5"}
    found = rows(tarred(tmp_path / f"all.tar.{packing}", members, f"w:{packing}"))
    assert found[:3] == EXPECTED and [row[0] for row in found[3:]] == ["ben"]


@pytest.mark.parametrize("size", [600, 1024, 1100])
def test_a_tar_archive_that_is_cut_short_is_refused(write, tmp_path, size):
    whole = tarred(tmp_path / "all.tar", {"a.csv": CLEAN, "b.csv": CLEAN}).read_bytes()
    with pytest.raises(InputError, match=r"cut\.tar is cut short"):
        read(write(whole[:size], "cut.tar"))


@pytest.mark.parametrize(("suffix", "compress"), [("bz2", bz2.compress), ("xz", lzma.compress)])
def test_compressed_files_lend_their_plain_name(write, suffix, compress):
    packed = compress(NAMELESS.encode())
    assert [row[0] for row in rows(write(packed, f"ada.csv.{suffix}"))] == ["ada"]
    with pytest.raises(InputError, match="cut short"):
        read(write(packed[:-9], f"ada.csv.{suffix}"))


def test_other_files_beside_tracks_are_passed_over_with_a_note(tmp_path):
    members = {
        "track.csv": CLEAN,
        "README.txt": "Tracks of two bears.\nCollected in 2024, by us.\n",
        "nests.csv": "nest,lon,lat\nA,1.5,2.5\n",
        "shake.csv": "time,acc a,acc b\n1718447400,0.1234,-0.2345\n1718447401,-0.1234,0.2345\n",
        "photo.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0\1\1\0",
        "__MACOSX/._track.csv": b"\0\5",
    }
    _, report = read(zipped(tmp_path / "all.zip", members))
    (note,) = report.notes
    assert report.fixes == 3 and all(name in note for name in list(members)[1:5])


def test_files_of_one_name_in_two_folders_are_two_subjects(tmp_path):
    path = zipped(tmp_path / "all.zip", {"ada/day.csv": NAMELESS, "bo/day.csv": NAMELESS})
    assert [row[0] for row in rows(path)] == ["ada/day", "bo/day"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (bytes(range(256)), "not a track file"),
        ("Dear diary\nit rained\n", "not a table"),
        ("time,lon,lat\n", "no usable fixes"),
        (CLEAN[:-20], "line 4: the file is cut short"),
        (CLEAN + 'Bo,"2024\n', "line 5: a quote is never closed"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (b"PK\3\4" + bytes(40), "cut short"),
        (b"PAR1" + bytes(40), "cut short"),
        ('<gpx><trk><trkseg>\n<trkpt lat="1" lon="2"><time>', "line 2: the XML is cut short"),
        ('{"type": "FeatureCollection", "features": [{"type"', "record 1: the JSON is cut short"),
        ('{"features":' + "[" * 50_000, "nested deeper than the limit"),
        ("<kml>" + "<Folder>" * 5_000, "damaged"),
        ("a" * 2**21, "line longer than the limit"),
        ("a," * 3_000 + "\n", "limit of 2,000 columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_are_refused_by_name_and_cause(write, content, cause):
    with pytest.raises(InputError, match=f"track.csv.*{cause}"):
        read(write(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv cannot be opened"):
        read(tmp_path / "gone.csv")


def test_one_damaged_member_refuses_the_archive(tmp_path):
    with pytest.raises(InputError, match=r"all.zip/b.csv, line 4"):
        read(zipped(tmp_path / "all.zip", {"a.csv": CLEAN, "b.csv": CLEAN[:-20]}))


def test_limits_on_archives(write, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    bomb, nested = CLEAN + "\n" * 10**6, CLEAN.encode()
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested = gzip.compress(nested)
    for path, cause in [
        (write(gzip.compress(bomb.encode()), "a.gz"), "unpacks to more than the limit"),
        (zipped(tmp_path / "b.zip", {"b.csv": bomb}), "unpacks to more than the limit"),
        (zipped(tmp_path / "c.zip", dict.fromkeys("abcd", CLEAN)), "limit of 3 files"),
        (tarred(tmp_path / "e.tgz", {"e.csv": bomb}, "w:gz"), "unpacks to more than the limit"),
        (write(nested, "d.gz"), "deeper than the limit"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(path)


def test_a_far_cell_does_not_inflate_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("ZZ100000", 1)
    with pytest.raises(InputError, match="limit for workbooks"):
        read(tmp_path / "far.xlsx")


def test_a_file_cannot_pull_in_another(write):
    other = write(CLEAN, "other.csv")
    entity = f'<!DOCTYPE gpx [<!ENTITY x SYSTEM "{other.as_uri()}">]><gpx><trk>&x;</trk></gpx>'
    virtual = (
        f'<OGRVRTDataSource><OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource>'
        "</OGRVRTLayer></OGRVRTDataSource>"
    )
    with pytest.raises(InputError, match="entities"):
        read(write(entity, "track.gpx"))
    with pytest.raises(InputError, match="not a track file"):
        read(write(virtual, "track.gpkg"))


def test_clean_csv_imports_no_heavy_library(write):
    script = "import sys, lachesis.io; list(lachesis.io.Reading(sys.argv[1])); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script, write(CLEAN)], text=True
    ).split()
    assert not {"pandas", "pyarrow", "pyproj", "pyogrio", "lxml", "tzfpy", "shapely"} & set(loaded)


def test_a_compressed_tar_archive_counts_once_against_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 150_000)
    members = {"a.csv": CLEAN, "photo.jpg": "\0" * 100_000}
    assert rows(tarred(tmp_path / "all.tgz", members, "w:gz")) == EXPECTED
