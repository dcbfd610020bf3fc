import polars as pl

from tests.samples import as_csv, commute


def destinations(member):
    run = member.refresh()
    return run["id"], member.table(run["outputs"]["destinations"]).sort("lon", "lat")


def test_a_name_survives_new_data_and_other_settings(owner):
    owner.upload(as_csv(commute()))
    run, before = destinations(owner)
    naming = {"name": "Office", "run": run, "destinations": [before["destination"][1]]}
    place = owner.post("places/", naming).json()

    owner.upload(as_csv(commute(days=3, first_day=2)))
    owner.run("destinations", roaming_m=120, scale_m=20_000)
    _, after = destinations(owner)
    assert after["name", "place", "destination"].row(1) == (
        "Office",
        place["id"],
        before["destination"][1],
    )
    assert after["visits"][1] == 5

    owner.patch(f"places/{place['id']}/", {"name": "Lab"})
    assert destinations(owner)[1]["name"].to_list() == [None, "Lab"]
    owner.delete(f"places/{place['id']}/")
    assert destinations(owner)[1]["name"].to_list() == [None]


def test_merging_then_splitting_keeps_the_first_place(owner):
    owner.upload(as_csv(commute(days=3)))
    run, apart = destinations(owner)
    home = owner.post(
        "places/", {"name": "Home", "run": run, "destinations": [apart["destination"][0]]}
    ).json()
    run, apart = destinations(owner)
    owner.post(
        "places/", {"name": "Town", "run": run, "destinations": apart["destination"].to_list()}
    )
    run, merged = destinations(owner)
    assert merged["place", "name", "visits"].rows() == [(home["id"], "Town", apart["visits"].sum())]

    owner.post("places/split/", {"run": run, "destination": merged["destination"][0]})
    _, split = destinations(owner)
    assert split["name"].to_list() == ["Town", "Town (2)"]
    assert split["visits"].to_list() == apart["visits"].to_list()
    assert split.filter(pl.col("name") == "Town")["place"].item() == home["id"]


def test_a_place_outlives_its_stays(owner):
    upload = owner.upload(as_csv(commute()))
    run, found = destinations(owner)
    owner.post("places/", {"name": "Home", "run": run, "destinations": [found["destination"][0]]})
    owner.delete(upload["url"])
    assert [place["name"] for place in owner.rows("places/")] == ["Home"]


def test_an_unknown_destination_is_named(owner):
    owner.upload(as_csv(commute()))
    response = owner.post(
        "places/", {"name": "x", "run": owner.refresh()["id"], "destinations": [999]}
    )
    assert "no destination 999" in response.json()["detail"]


def test_naming_twice_from_one_run_makes_one_place(owner):
    owner.upload(as_csv(commute()))
    run, found = destinations(owner)
    for name in ("First", "Second"):
        owner.post("places/", {"name": name, "run": run, "destinations": [found["destination"][0]]})
    assert [place["name"] for place in owner.rows("places/")] == ["Second"]
