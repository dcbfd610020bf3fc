"""Stores an output where its kind belongs, and loads it back as the same table."""

from collections.abc import Mapping, Sequence
from io import BytesIO

import polars as pl
from django.db import connection

from apps.places.models import Destination, Feature, Result, Stay, Trip
from apps.runs.models import PartTable, Run
from apps.tracks.chunks import COPY_BUFFER_BYTES
from lachesis.analyses.declaration import Kind, Output

_TYPED: dict[Kind, type[Result]] = {
    Kind.STAYS: Stay,
    Kind.DESTINATIONS: Destination,
    Kind.TRIPS: Trip,
}
_UNMAPPED = (Kind.TABLE, Kind.MODEL)
COPY_BYTES = 16_000_000
_PLACING = ("subject", "lon", "lat", "geometry")


def save_output(output: Output, table: pl.DataFrame, parts: Mapping[str | None, int]) -> None:
    """`parts` gives each subject's part, or the project's under None. Others' rows are left out."""
    if None in parts:
        table = table.with_columns(part_id=pl.lit(parts[None]))
    else:
        part = pl.col("subject").replace_strict(parts, default=None, return_dtype=pl.Int64)
        table = table.with_columns(part_id=part).drop_nulls("part_id")
    if output.kind in _UNMAPPED:
        PartTable.objects.bulk_create(
            PartTable(part_id=part_id, output=output.name, parquet=_parquet(rows))
            for (part_id,), rows in table.partition_by(
                "part_id", include_key=False, as_dict=True
            ).items()
        )
    else:  # As text, rows take several times their size.
        for rows in table.iter_slices(
            max(COPY_BYTES * table.height // int(table.estimated_size() + 1), 1)
        ):
            _copy_in(output, rows)


def load_output(output: Output, part_ids: Sequence[int]) -> pl.DataFrame:
    """The parts' rows, part by part in the order given."""
    if output.kind not in _UNMAPPED:
        return _copy_out(output, part_ids)
    rows = PartTable.objects.filter(part__in=part_ids, output=output.name)
    stored = dict(rows.values_list("part", "parquet"))
    files = [bytes(stored[part_id]) for part_id in part_ids if part_id in stored]
    return pl.read_parquet(files) if files else output.columns.to_frame()


def count_mapped(output: Output, run: Run) -> int | None:
    """How many rows an output has, if the database can tell without their being loaded."""
    if output.kind in _UNMAPPED:
        return None
    if output.kind in _TYPED:
        return _TYPED[output.kind]._default_manager.filter(part__runs=run).count()
    return Feature.objects.filter(part__runs=run, output=output.name).count()


def _parquet(table: pl.DataFrame) -> bytes:
    file = BytesIO()
    table.write_parquet(file, statistics=False)
    return file.getvalue()


def _values(output: Output) -> pl.Schema:
    return pl.Schema(
        {name: dtype for name, dtype in output.columns.items() if name not in _PLACING}
    )


def _copy_in(output: Output, table: pl.DataFrame) -> None:
    if "geometry" in output.columns:
        geometry = pl.format("SRID=4326;{}", pl.col("geometry").bin.encode("hex"))
    else:
        geometry = pl.format("SRID=4326;POINT({} {})", "lon", "lat")
    columns = [pl.col("part_id"), geometry.alias("geometry")]
    if "subject" in output.columns:
        columns.append(pl.col("subject").alias("subject_id"))
    values = _values(output).names()
    if output.kind in _TYPED:
        columns += map(pl.col, values)
    else:
        properties = pl.struct(values).struct.json_encode() if values else pl.lit("{}")
        columns += [pl.lit(output.name).alias("output"), properties.alias("properties")]

    rows, text = table.select(columns), BytesIO()
    rows.write_csv(text, include_header=False, datetime_format="%FT%T%.6fZ")
    text.seek(0)
    names = ", ".join(map(connection.ops.quote_name, rows.columns))
    with connection.cursor() as cursor:
        cursor.copy_expert(
            f"COPY {_table_name(output)} ({names}) FROM STDIN CSV", text, COPY_BUFFER_BYTES
        )


def _copy_out(output: Output, part_ids: Sequence[int]) -> pl.DataFrame:
    typed, values = output.kind in _TYPED, _values(output)
    placing = {
        "subject": "subject_id",
        "lon": "ST_X(geometry)",
        "lat": "ST_Y(geometry)",
        "geometry": "encode(ST_AsBinary(geometry, 'NDR'), 'hex')",
    }
    selected = {name: sql for name, sql in placing.items() if name in output.columns}
    selected |= {
        name: connection.ops.quote_name(name) for name in (values if typed else ["properties"])
    }
    text = BytesIO()
    with connection.cursor() as cursor:
        query = cursor.mogrify(
            f"""COPY (
                SELECT {", ".join(f'{sql} AS "{name}"' for name, sql in selected.items())}
                FROM unnest(%(parts)s::bigint[]) WITH ORDINALITY AS wanted(part_id, turn)
                JOIN {_table_name(output)} USING (part_id)
                {"" if typed else "WHERE output = %(output)s"} ORDER BY turn, id
            ) TO STDOUT CSV HEADER""",
            {"parts": list(part_ids), "output": output.name},
        )
        cursor.copy_expert(query.decode(), text)
    rows = pl.read_csv(text.getvalue(), infer_schema=False)
    rows = rows.with_columns(
        _parsed(name, output.columns[name]) for name in rows.columns if name != "properties"
    )
    if not typed and values:
        rows = rows.with_columns(
            pl.col("properties").str.json_decode(pl.Struct(values)).struct.unnest()
        )
    return rows.select(output.columns.names())


def _parsed(name: str, dtype: pl.DataType) -> pl.Expr:
    """A column from the text that PostgreSQL writes for it."""
    text = pl.col(name)
    if dtype == pl.Boolean:
        return text == "t"
    if dtype == pl.Binary:
        return text.str.decode("hex")
    if dtype == pl.Datetime:
        return text.str.to_datetime("%F %T%.f%#z", time_unit="us", time_zone="UTC")
    return text.cast(dtype)


def _table_name(output: Output) -> str:
    return _TYPED.get(output.kind, Feature)._meta.db_table
