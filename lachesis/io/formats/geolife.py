"""GeoLife: a folder for each person, with Trajectory/*.plt and perhaps labels.txt.

A person's files are small and many, so they are joined and read as one table.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import PurePosixPath

import polars as pl

from lachesis.errors import InputError
from lachesis.io import text
from lachesis.io.ahead import read_ahead
from lachesis.io.files import File
from lachesis.io.formats import BY_NAME, reads
from lachesis.io.rows import times
from lachesis.io.rows.positions import WGS84
from lachesis.io.rows.table import LINE, PLAIN, Table

HEADER = re.compile(rb"(?:.*\n){5}.*\n?")
HEADER_LINES = 6
UNKNOWN_ALTITUDE = -777
COLUMNS = b"lat,lon,zero,altitude_ft,days,date,clock\n"
NUMBERS = dict.fromkeys(("lat", "lon", "altitude_ft"), pl.Float64)


@reads(lambda file: file.location.name.lower() == "labels.txt" and _is_geolife(file), BY_NAME)
def read_with_the_tracks(file: File) -> Iterator[Table]:
    yield from ()


@reads(lambda file: file.suffix == ".plt", BY_NAME)
def read(file: File) -> Iterator[Table]:
    folder = file.location.parent
    tracks = (each for each in file.neighbours if each.suffix == ".plt")
    if file.compressed:
        files = [file]
    elif file is next(tracks):
        files = [file, *tracks]
    else:
        return
    person = folder.parent if folder.name.lower() == "trajectory" else folder
    subject = re.sub(r"\.(zip|tar|tgz)$", "", person.name) or file.stem
    labels = file.sibling(person / "labels.txt")
    modes = _modes(labels) if labels else None
    starts: list[tuple[int, File]] = []

    def chunks() -> Iterator[pl.DataFrame]:
        done = 0
        for block in read_ahead(text.headed(COLUMNS, _bodies(files, starts))):
            rows = _parse(block, modes).with_row_index(LINE, done)
            done += len(rows)
            yield rows

    def locate(row: int) -> str:
        start, source = starts[bisect_right(starts, row, key=lambda each: each[0]) - 1]
        return f"{source.name}, line {row - start + HEADER_LINES + 1}"

    name = str(PurePosixPath(file.name).parent / "*.plt") if len(files) > 1 else file.name
    yield Table(name, "GeoLife", subject, chunks, PLAIN, zone="UTC", crs=WGS84, locate=locate)


def _is_geolife(labels: File) -> bool:
    return labels.head.lstrip(b"\xef\xbb\xbf").startswith(b"Start Time\t")


def _bodies(files: list[File], starts: list[tuple[int, File]]) -> Iterator[memoryview]:
    """The rows without the headers. `starts` gets the row at which each file begins."""
    rows = 0
    starts.clear()
    for file in files:
        starts.append((rows, file))
        for number, block in enumerate(text.blocks(file)):
            header = HEADER.match(block) if number == 0 else None
            if number == 0 and not (header and b"WGS 84" in header[0]):
                raise InputError(f"{file.name} does not start with GeoLife's six lines of header.")
            start = header.end() if header else 0
            if not block.endswith(b"\n"):
                if not re.search(rb":\d\d:\d\d\s*$", block):
                    line = rows - starts[-1][0] + HEADER_LINES + 1
                    raise InputError(
                        f"{file.name}, line {line}: the file is cut short in this row."
                    )
                block += b"\n"
            body = memoryview(block)[start:]
            rows += text.count_lines(body)
            yield body


def _parse(block: bytes, modes: pl.DataFrame | None) -> pl.DataFrame:
    rows = pl.read_csv(
        block,
        columns=[*NUMBERS, "date", "clock"],
        schema_overrides=NUMBERS,
        infer_schema=False,
        quote_char=None,
        ignore_errors=True,
        truncate_ragged_lines=True,
    )
    written = rows.select(pl.concat_str("date", "clock", separator=" ")).to_series()
    time = times.parse(written, None)["local"].dt.replace_time_zone("UTC")
    rows = rows.select(
        "lon", "lat", pl.col("altitude_ft").replace(UNKNOWN_ALTITUDE, None), time=time
    )
    if modes is None:
        return rows
    at = modes["from"].search_sorted(time.to_physical().fill_null(0), side="right") - 1
    return rows.with_columns(mode=modes["mode"].gather(at))


def _modes(labels: File) -> pl.DataFrame:
    """The mode `from` each microsecond on. Where labels overlap, the later one holds."""
    rows = [(number, line.split("\t")) for number, line in text.lines(labels)][1:]
    written = pl.Series([cell for _, row in rows for cell in [*row, ""][:2]], dtype=pl.String)
    moments = times.parse(written, None)["local"].to_physical().to_list()
    spans = []
    for (number, row), start, end in zip(rows, moments[::2], moments[1::2], strict=True):
        if len(row) != 3 or start is None or end is None:
            raise InputError(f"{labels.name}, line {number} is not a start, an end and a mode.")
        spans.append((start, end + 1, row[2].strip()))
    edges = sorted({0, *(edge for span in spans for edge in span[:2])})
    modes: list[str | None] = [None] * len(edges)
    for start, end, mode in sorted(spans):
        first, last = bisect_left(edges, start), bisect_left(edges, end)
        modes[first:last] = [mode] * (last - first)
    return pl.DataFrame({"from": edges, "mode": pl.Series(modes, dtype=pl.Categorical)})
