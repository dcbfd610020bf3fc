import polars as pl

from lachesis.tables.selecting import within


def test_a_users_own_column_called_geometry_does_not_place_its_rows():
    fixes = pl.DataFrame({"lon": [11.0, 179.5, -179.5], "lat": 46.0, "geometry": "good"})
    assert within(fixes, box=(179, 45, -179, 47))["lon"].to_list() == [179.5, -179.5]
