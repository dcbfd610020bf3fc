"""CSV and its relatives, with any usual separator."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import polars as pl

from lachesis.errors import InputError
from lachesis.io import limits, text
from lachesis.io.ahead import read_ahead
from lachesis.io.documents import shows
from lachesis.io.files import File
from lachesis.io.formats import LAST_RESORT, reads
from lachesis.io.rows.header import SEARCHED_ROWS, find_header
from lachesis.io.rows.table import LINE, SKIP, NotATrack, Table

SAMPLE_BYTES = 128 * 1024
SURPLUS = "\0surplus"


class Dialect(NamedTuple):
    names: list[str]
    separator: str
    skipped: int  # lines before the first row
    plain: bool  # with no padding before quotes
    even: bool  # rows have all their cells, so a short last one was cut


def is_delimited(file: File) -> bool:
    marked_up = text.opening(file)[:1] in (b"", b"<") or "json" in file.suffix or shows(file, b"")
    return text.is_text(file.head) and not marked_up


@reads(is_delimited, LAST_RESORT)
def read(file: File) -> Iterator[Table]:
    sample = b"".join(islice(text.blocks(file, SAMPLE_BYTES), 2)).decode(errors="replace")
    lines = [
        line.rstrip("\r").replace("\r", " ")
        for line in sample.split("\n", SEARCHED_ROWS)[:SEARCHED_ROWS]
    ]
    try:
        separator = _separator(lines)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise NotATrack(f"{file.name} cannot be read as a table: {error}.") from None
    header = find_header(file.name, rows)
    prose = separator == " " and not re.search(r"\d[.,]\d{3}.* -?\d+[.,]\d{3}", sample[:20_000])
    if len(header.names) < 2 or prose:
        raise NotATrack(f"{file.name} is text, but not a table of times and positions.")
    if separator == "," and header.found and _splits_decimals(rows[header.start - 1 :]):
        raise InputError(
            f"{file.name}, line {ends[header.start]}: commas separate both the columns and the "
            "decimals. Save it with semicolons, or with decimal points."
        )
    plain = separator != " " and f'{separator} "' not in sample
    even = all(len(row) >= len(header.names) for row in rows[header.start : -2] if any(row))
    skipped = ends[header.start - 1] if header.start else 0
    dialect = Dialect(header.names, separator, skipped, plain, even)
    table: Table = Table(
        file.name,
        "CSV",
        header.device or file.stem,
        lambda: read_ahead(_chunks(file, dialect, table.numeric)),
        has_header=header.found,
    )
    yield table


def _separator(lines: list[str]) -> str:
    """The one that splits most lines alike. Commas yield, because they may be decimal."""
    lines = [line for line in lines if line.strip()][-30:]

    def agreement(separator: str) -> float:
        rows = (next(csv.reader([line], delimiter=separator)) for line in lines)
        widths = Counter(min(len(row), 3) for row in rows)
        return widths[3] + widths[2] / 2

    best = max("\t;|,", key=agreement)
    return best if agreement(best) > len(lines) / 4 else " "


def _splits_decimals(rows: tuple[list[str], ...]) -> bool:
    header, *below = (row for row in rows if any(row))
    wider = [row for row in below if sum(map(bool, row)) >= len(header) + 2]
    return 2 * len(wider) > len(below) and not any(
        re.fullmatch(r"-?\d+\.\d+", cell) for cell in wider[0]
    )


def _chunks(file: File, dialect: Dialect, numeric: set[str]) -> Iterator[pl.DataFrame]:
    names, separator, skipped, plain, even = dialect
    line, rest, width = skipped + 1, b"", len(names)
    # A header of ours also keeps polars from taking a block's first bytes for compression.
    header = separator.join(map(str, range(width + 1))).encode() + b"\n"
    typed = True
    for block in text.headed(header, _below(file, skipped)):
        if rest:
            block = header + rest + block[len(header) :]
        rows = None
        if plain and typed and numeric:
            rows = _parse_quickly(block, separator, [name in numeric for name in names])
            typed = rows is not None
        if plain and rows is None:
            rows = _parse_quickly(block, separator, [False] * width)
        if rows is not None:
            rows = rows.with_row_index(LINE, line)
            line, rest = line + len(rows), b""
        else:
            rows, line, rest = _parse_carefully(file, block[len(header) :], width, separator, line)
        if even and not block.endswith(b"\n") and not rest and _is_cut(block, separator, width):
            raise InputError(f"{file.name}, line {line - 1}: the file is cut short in this row.")
        rows.columns = [LINE, *names, SURPLUS]
        if rows[SURPLUS].count():
            shifted = pl.col(SURPLUS).str.strip_chars() != ""
            rows = rows.with_columns(pl.when(shifted).then(pl.lit("malformed")).alias(SKIP))
        rows.drop_in_place(SURPLUS)
        yield rows
    if rest:
        raise InputError(
            f"{file.name}, line {line}: a quote is never closed. Is the file cut short?"
        )


def _below(file: File, skipped: int) -> Iterator[bytes]:
    for block in text.blocks(file):
        while skipped and block:
            block, skipped = block[block.find(b"\n") + 1 or len(block) :], skipped - 1
        yield block


def _parse_quickly(block: bytes, separator: str, numeric: list[bool]) -> pl.DataFrame | None:
    """None unless the numeric columns hold only numbers, and every line is one row.

    Stray quotes and line breaks in cells prevent that.
    """
    types = [pl.Float64 if each else pl.String for each in [*numeric, False]]
    schema = {str(number): dtype for number, dtype in enumerate(types)}
    try:
        rows = pl.read_csv(block, separator=separator, schema=schema, truncate_ragged_lines=True)
    except pl.exceptions.PolarsError:
        return None
    if b'"' in block:
        last = block[block.rfind(b"\n", 0, -1) + 1 :]
        if last.count(b'"') % 2 or len(rows) != text.count_lines(block) - 1:
            return None
    return rows


def _parse_carefully(
    file: File, block: bytes, width: int, separator: str, line: int
) -> tuple[pl.DataFrame, int, bytes]:
    """Also gives the number of the next line, and the start of a row that the block cuts off."""
    lines = io.StringIO(block.decode(), newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, done = [], 0
    try:
        for row in reader:
            cells = [cell or None for cell in row[: width + 1]]
            rows.append([line + done, *cells, *[None] * (width + 1 - len(cells))])
            done = reader.line_num
    except csv.Error as error:
        if "end of data" not in str(error) or sum(map(len, lines[done:])) > limits.MAX_LINE_BYTES:
            raise InputError(
                f"{file.name}, line {line + done}: a quote is misplaced or never closed."
            ) from None
    schema = {LINE: pl.Int64, **{str(number): pl.String for number in range(width + 1)}}
    return pl.DataFrame(rows, schema, orient="row"), line + done, "".join(lines[done:]).encode()


def _is_cut(block: bytes, separator: str, width: int) -> bool:
    """Whether a last line with no line end is the start of a row, rather than a footer."""
    cells = next(csv.reader([block.decode().splitlines()[-1]], delimiter=separator), [])
    return (
        len(cells) < width
        and any(re.match(r"\s*-?\d", cell) for cell in cells)
        and not (re.match(r"(?i)#|total|\d+ (rows|records)", cells[0]))
    )
