"""Moves fixes between tables in memory and rows of `Chunk`, by PostgreSQL's binary COPY."""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import pairwise
from uuid import UUID

import numpy as np
import polars as pl
from django.db import connection

from lachesis.tables.fixes import OPTIONAL, REQUIRED, TIME

CHUNK_FIXES = 2_048
COPY_BUFFER_BYTES = 1 << 20
ATTRIBUTES = [name for name in OPTIONAL if name != "device"]

_COPY_HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_COPY_TRAILER = struct.pack(">h", -1)
_POSTGRES_EPOCH_US = 946_684_800_000_000
# Extended WKB: little-endian, a line with M and an SRID, the SRID, the number of points.
_EWKB_HEADER = struct.Struct("<BIII")
_LINE_WITH_M_AND_SRID = 0x6000_0002
_WKB_HEADER_BYTES = 9


def write_chunks(upload_id: UUID | None, fixes: pl.DataFrame, series: pl.Series) -> None:
    """Store fixes, each in the `Series` whose id stands beside it. Live ones have no upload."""
    order = pl.DataFrame({"series": series, "time": fixes["time"]}).select(
        pl.arg_sort_by("series", "time", maintain_order=True)
    )
    fixes, ids = fixes[order.to_series()], series.gather(order.to_series()).to_numpy()
    time_us = fixes["time"].to_physical().to_numpy()
    points = np.column_stack((fixes["lon"], fixes["lat"], time_us / 1e6))
    attributes = fixes.select(name for name in ATTRIBUTES if name in fixes.columns)
    extras = fixes.drop(*REQUIRED, *OPTIONAL, strict=False)
    layout = hashlib.sha256(repr(fixes.schema).encode()).digest()[:8]

    rows = BytesIO()
    rows.write(_COPY_HEADER)
    for start, end in _spans(ids):
        path = points[start:end] if end - start > 1 else points[[start, start]]
        fields = [
            upload_id.bytes if upload_id else b"",
            struct.pack(">q", ids[start]),
            struct.pack(">q", time_us[start] - _POSTGRES_EPOCH_US),
            struct.pack(">q", time_us[end - 1] - _POSTGRES_EPOCH_US),
            struct.pack(">i", end - start),
            _EWKB_HEADER.pack(1, _LINE_WITH_M_AND_SRID, 4326, len(path)) + path.tobytes(),
            _packed(attributes, start, end),
            _packed(extras, start, end),
            layout,
        ]
        rows.write(struct.pack(">h", len(fields)))
        for field in fields:
            rows.writelines([struct.pack(">i", len(field) if field else -1), field])
    rows.write(_COPY_TRAILER)
    rows.seek(0)
    with connection.cursor() as cursor:
        cursor.copy_expert(
            """COPY tracks_chunk (
                upload_id, series_id, start, "end", fixes, path, attributes, extras, layout
            ) FROM STDIN BINARY""",
            rows,
            COPY_BUFFER_BYTES,
        )


def read_chunks(chunk_ids: Sequence[int], *, extras: bool) -> tuple[pl.DataFrame, pl.Series]:
    """The chunks' fixes, in the order given, and the id of each one's `Series`."""
    copied = BytesIO()
    with connection.cursor() as cursor:
        query = cursor.mogrify(
            """COPY (
                SELECT series_id, fixes, ST_AsBinary(path, 'NDR'), attributes,
                       CASE WHEN %s THEN extras END
                FROM unnest(%s::bigint[]) WITH ORDINALITY AS wanted(id, place)
                JOIN tracks_chunk USING (id) ORDER BY place
            ) TO STDOUT BINARY""",
            [extras, list(chunk_ids)],
        )
        cursor.copy_expert(query.decode(), copied)

    series, counts, paths, attributes, own = [], [], [np.empty((0, 3))], [], []
    for series_id, size, path, packed_attributes, packed_extras in _rows(copied.getbuffer()):
        count = int.from_bytes(size)
        series.append(int.from_bytes(series_id))
        counts.append(count)
        paths.append(np.frombuffer(path, "<f8", 3 * count, _WKB_HEADER_BYTES).reshape(count, 3))
        attributes.append(packed_attributes)
        own.append(packed_extras)
    lon, lat, seconds = (np.concatenate([path[:, axis] for path in paths]) for axis in range(3))
    fixes = pl.DataFrame(
        [
            pl.Series("time", np.rint(seconds * 1e6).astype(np.int64)).cast(TIME),
            pl.Series("lon", lon),
            pl.Series("lat", lat),
            *(column.cast(OPTIONAL[column.name]) for column in _unpacked(attributes, counts)),
            *_unpacked(own, counts),
        ]
    )
    return fixes, pl.Series(np.repeat(np.array(series, np.int64), counts))


def _spans(series: np.ndarray) -> Iterator[tuple[int, int]]:
    changes = (np.flatnonzero(np.diff(series)) + 1).tolist()
    for first, last in pairwise([0, *changes, len(series)]):
        yield from pairwise([*range(first, last, CHUNK_FIXES), last])


def _packed(table: pl.DataFrame, start: int, end: int) -> bytes:
    if not table.width:
        return b""
    # Plain strings: polars' views would drag the whole batch's text into every chunk.
    piece = pl.DataFrame(
        column.cast(pl.String) if column.dtype == pl.Categorical else column
        for column in table[start:end]
    )
    oldest = pl.CompatLevel.oldest()
    return piece.write_ipc_stream(None, compression="zstd", compat_level=oldest).getvalue()


def _unpacked(blobs: Sequence[memoryview], counts: Sequence[int]) -> list[pl.Series]:
    if not any(blobs):
        return []
    stored = [pl.read_ipc_stream(bytes(blob)) if blob else None for blob in blobs]
    some = next(piece for piece in stored if piece is not None)
    pieces = [
        some.clear(count) if piece is None else piece
        for piece, count in zip(stored, counts, strict=True)
    ]
    # Uploads may disagree on the type of a user's column, and then it is text.
    types = Counter(name for name, _ in {item for piece in pieces for item in piece.schema.items()})
    if disputed := [name for name, count in types.items() if count > 1]:
        as_text = pl.selectors.by_name(disputed, require_all=False).cast(pl.String)
        pieces = [piece.with_columns(as_text) for piece in pieces]
    return pl.concat(pieces, how="diagonal", rechunk=True).get_columns()


def _rows(copied: memoryview) -> Iterator[list[memoryview]]:
    """The fields of each row of a binary COPY. A null is empty."""
    at = len(_COPY_HEADER)
    while (width := struct.unpack_from(">h", copied, at)[0]) != -1:
        at += 2
        fields = []
        for _ in range(width):
            size = max(struct.unpack_from(">i", copied, at)[0], 0)
            fields.append(copied[at + 4 : at + 4 + size])
            at += 4 + size
        yield fields
