"""Our own exports import unchanged."""

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from lachesis.analyses.declaration import Kind
from lachesis.io import export
from lachesis.tables.fixes import OPTIONAL, REQUIRED
from tests.io.samples import read, utc

FIXES = pl.DataFrame(
    {
        "subject": ["=Ada", "=Ada", "Björn, <Jr> & 007", None],
        "time": [utc(2024, 6, 15, 0, 0, n, 250_000 * n) for n in range(4)],
        "lon": [13.40512345678, -179.9999999, 0.00001, 1.0],
        "lat": [52.52, -89.5, 1.0, 0.0],
        "device": ["007", "+8", "9", "9"],
        "altitude_m": [-5.5, None, 1.0, 2.0],
        "speed_mps": [None, 2.5, 1.0, 0.0],
        "heading_deg": [359.5, None, 1.0, 0.0],
        "accuracy_m": [5.0, None, 1.0, 2.0],
        "dop": [1.5, None, 1.0, 2.0],
        "satellites": [7, None, 4, 5],
        "mode": ["walk", None, "bus", None],
        "occupied": [True, False, None, True],
        "flag": [None, "spike", "marked_in_file", "outside_deployment"],
        "note": ["@home", None, "-5", 'said "hi"\nand left'],
        "heading": ["1", "2", "3", "4"],
        "UTC_datetime": ["2001-01-01 00:00:01"] * 4,
    },
    schema_overrides={**REQUIRED, **OPTIONAL},
)


@pytest.mark.parametrize("format", export.formats_for(Kind.FIXES))
def test_fixes_come_back_unchanged(tmp_path, format):
    path = tmp_path / f"fixes{export.FORMATS[format].suffix}"
    expected = FIXES.drop("heading", "UTC_datetime") if "movebank" in format else FIXES
    export.write([expected], Kind.FIXES, format, path)
    fixes, report = read(path)
    assert_frame_equal(fixes[expected.columns], expected, rel_tol=0, abs_tol=1e-9)
    assert report.notes == []
