"""Real GIS clients, against a real server."""

import polars as pl
import pyogrio
import pytest
from owslib.ogcapi.features import Features
from owslib.util import Authentication

from tests.rest_client import RestClient
from tests.samples import as_csv, commute

FIXES = pl.concat(
    [commute("a"), commute("b", north=0.2).with_columns(note=pl.lit("x"))], how="diagonal"
)
COUNTS = {"fixes": FIXES.height, "stays": 10, "destinations": 4, "trips": 8, "pois": 1}


@pytest.fixture(scope="module")
def rest(server):
    rest = RestClient(server, "gis")
    rest.send(as_csv(FIXES))
    den = {"category": "den", "geometry": {"type": "Point", "coordinates": [1, 2]}}
    rest.call("POST", rest.root + "pois/", den)
    rest.ended(rest.run("trips"))
    rest.address = f"{server.url}{rest.root}ogc"
    return rest


def test_gdal_reads_every_collection_whole(rest):
    address = "OAPIF:" + rest.address.replace("://", f"://anyone:{rest.token}@")
    assert [name for name, _ in pyogrio.list_layers(address)] == list(COUNTS)
    layers = {name: pyogrio.read_arrow(address, layer=name, PAGE_SIZE=500)[1] for name in COUNTS}
    assert {name: len(layer) for name, layer in layers.items()} == COUNTS
    assert layers["fixes"]["note"].to_pylist() == FIXES["note"].to_list()
    assert len(pyogrio.read_arrow(address, layer="stays", bbox=(11.04, 46, 11.06, 46.1))[1]) == 2


def test_owslib_reads_every_collection_whole_and_filtered(rest):
    client = Features(rest.address, auth=Authentication("anyone", rest.token))
    assert client.feature_collections() == list(COUNTS)
    assert any(each.endswith("/conf/core") for each in client.conformance()["conformsTo"])
    for name, count in COUNTS.items():
        page = client.collection_items(name, limit=10_000)
        assert len({feature["id"] for feature in page["features"]}) == count
    day = client.collection_items("trips", datetime_="2024-03-05T00:00:00Z/..", subject="b")
    assert day["numberReturned"] == 2
    trip = day["features"][1]
    assert trip["properties"]["subject"] == "b"
    last = page["features"][-1]
    assert client.collection_item("pois", str(last["id"]))["geometry"] == last["geometry"]


def test_pages_run_on_across_pieces_and_filters(owner, monkeypatch):
    monkeypatch.setattr("apps.tracks.store.BATCH_FIXES", 1_000)
    monkeypatch.setattr("apps.ogc.paging.SCAN_ROWS", 150)
    owner.upload(as_csv(FIXES))
    url, seen = "ogc/collections/fixes/items?limit=121&bbox=11.049,46,11.06,47", []
    while url:
        page = owner.get(url).json()
        seen += [(each["properties"]["subject"], each["id"]) for each in page["features"]]
        url = next((link["href"] for link in page["links"] if link["rel"] == "next"), None)
    assert [subject for subject, _ in seen] == ["a"] * 242 + ["b"] * 242
    assert len(set(seen)) == 484

    onward = owner.get("ogc/collections/fixes/items?limit=1").json()["links"][1]["href"]
    owner.patch(f"subjects/{owner.subjects()['a']['id']}/", {"name": "z"})
    owner.refresh()
    assert owner.get(onward).status_code == 409
    assert owner.get("ogc/collections/fixes/items?subject=z").json()["numberReturned"] == 802
    assert owner.get("ogc/collections/destinations/items?subject=a").json()["features"] == []
    assert owner.get("ogc/collections/fixes/items?colour=red").status_code == 400
