import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import lachesis
from tests.samples import HOME, as_csv, commute


def test_a_path_polars_and_pandas_give_the_same(tmp_path):
    fixes = commute()
    (tmp_path / "a.csv").write_bytes(as_csv(fixes))
    local = fixes.with_columns(
        pl.col("time").dt.convert_time_zone("Asia/Tokyo").dt.cast_time_unit("ns")
    )
    expected = lachesis.analyze("stays", fixes)["stays"]
    assert expected.height == 5
    for given in (tmp_path / "a.csv", lachesis.read(tmp_path), local.to_pandas()):
        assert_frame_equal(lachesis.analyze("stays", given)["stays"], expected)


def test_times_with_no_zone_are_refused():
    with pytest.raises(lachesis.InputError, match="zone"):
        lachesis.analyze("stays", commute().with_columns(pl.col("time").dt.replace_time_zone(None)))


@pytest.mark.parametrize(
    "position", [(None, 46.0), (float("nan"), 46.0), (0.0, 0.0), (11.0, 400.0)]
)
def test_failed_fixes_are_dropped_aloud(position):
    fixes = commute(days=1)
    fixes[5, "lon"], fixes[5, "lat"] = position
    with pytest.warns(UserWarning, match="1 row"):
        assert lachesis.analyze("stays", fixes, clean=False)["stays"].height == 3


def test_one_bad_fix_splits_no_stay_unless_cleaning_is_off():
    fixes = commute(days=1)
    fixes[60, "lat"] = 46.03
    assert [
        lachesis.analyze("stays", fixes, clean=clean)["stays"].height for clean in (True, False)
    ] == [3, 4]
    annotated = lachesis.annotate(fixes)
    assert annotated["flag", "stop"][59:62].rows() == [(None, 1), ("spike", None), (None, 1)]


def test_named_places_come_from_a_layer(tmp_path):
    x, y = HOME
    ring = [[x - 0.01, y - 0.01], [x + 0.01, y - 0.01], [x, y + 0.01], [x - 0.01, y - 0.01]]
    shape = {"type": "Polygon", "coordinates": [ring]}
    layer = tmp_path / "places.geojson"
    layer.write_text(
        json.dumps({"type": "Feature", "properties": {"Name": "Den"}, "geometry": shape})
    )
    result = lachesis.analyze("destinations", commute(), inputs={"places": layer})
    assert result["destinations"]["name"].to_list() == ["Den", None]


def test_export_follows_the_suffix(tmp_path):
    lachesis.export(lachesis.analyze("trips", commute())["trips"], tmp_path / "trips.geojson")
    features = json.loads((tmp_path / "trips.geojson").read_text())["features"]
    assert [feature["geometry"]["type"] for feature in features] == ["LineString"] * 4


@pytest.mark.parametrize(
    "changed",
    [
        lambda fixes: fixes.rename({"subject": "animal_id"}),
        lambda fixes: fixes.rename(
            {"subject": "uid", "time": "datetime", "lon": "lng"}
        ).to_pandas(),
        lambda fixes: fixes.to_pandas().set_index("time"),
        lambda fixes: fixes.with_columns(flag=False),
        lambda fixes: fixes.with_columns(flag=pl.lit("")),
        lambda fixes: fixes.with_columns(
            pl.col("lon", "lat").cast(pl.String).str.replace(r"\.", ",")
        ),
        lambda fixes: fixes.lazy(),
    ],
)
def test_a_table_is_understood_as_a_file_is(changed):
    fixes = pl.concat([commute("a"), commute("b")])
    expected = lachesis.analyze("stays", fixes)["stays"]
    assert_frame_equal(lachesis.analyze("stays", changed(fixes))["stays"], expected)


def test_longitudes_to_360_are_wrapped_and_metres_are_asked_about():
    stays = lachesis.analyze("stays", commute().with_columns(pl.col("lon") + 200))["stays"]
    assert stays["lon"][0] == pytest.approx(HOME[0] - 160, abs=0.01)
    with pytest.raises(lachesis.InputError, match="crs="):
        lachesis.analyze("stays", commute().with_columns(pl.col("lon", "lat") * 50_000))


def test_answers_reach_a_file_or_a_table(tmp_path, monkeypatch):
    naive = commute().with_columns(pl.col("time").dt.replace_time_zone(None))
    naive.write_csv(tmp_path / "a.csv")
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(lachesis.InputError, match="Pass timezone="):
        lachesis.analyze("stays", "~/a.csv")
    expected = lachesis.analyze("destinations", commute())
    for given in ("~/a.csv", naive):
        result = lachesis.analyze("destinations", given, timezone="UTC")
        assert_frame_equal(result["stays"], expected["stays"])
        assert result.plan == expected.plan
    assert lachesis.analyze("destinations", commute(), timezone="UTC").plan != expected.plan


@pytest.mark.parametrize(("column", "suggested"), [("animal", False), ("user", True)])
def test_only_people_have_a_home(column, suggested):
    found = lachesis.analyze("destinations", commute().rename({"subject": column}))
    assert found.plan.steps[-1].params.suggest_roles is suggested


def test_a_pandas_table_keeps_its_columns_through_annotate_and_export(tmp_path):
    fixes = pl.concat([commute("a"), commute("b")]).sort("time").to_pandas()
    fixes = fixes.assign(geometry="mine", mixed=[1, "a"] * (len(fixes) // 2))
    assert lachesis.annotate(fixes)["geometry", "mixed"].row(0) == ("mine", "1")
    lachesis.export(fixes, tmp_path / "a.gpx")
    assert (tmp_path / "a.gpx").read_text().count("<trk>") == 2
    for suffix in ("gpkg", "parquet", "geojson"):
        lachesis.export(fixes, tmp_path / f"a.{suffix}")
        assert lachesis.read(tmp_path / f"a.{suffix}").height == len(fixes)


def test_reading_warns_of_fixes_that_cannot_be_read_but_not_of_failed_ones(tmp_path, recwarn):
    path = tmp_path / "track.csv"
    path.write_text("time,lon,lat\n2024-06-15T10:30:00Z,11,46\n2024-06-15T10:31:00Z,0,0\n")
    assert lachesis.read(path).height == 1 and not recwarn
    path.write_text(path.read_text() + "2024-06-15T10:61:00Z,11,46\n")
    with pytest.warns(UserWarning, match="Left out 2 rows.*line 4 has a date or time that cannot"):
        lachesis.read(path)


def test_the_methods_do_not_claim_cleaning_that_was_switched_off():
    methods = lachesis.analyze("stays", commute(), clean=False).methods
    assert "Fixes were not cleaned." in methods and "screened" not in methods
