import lachesis
from tests.apps.pois.entering import point
from tests.samples import WORK, as_csv, commute


def test_charts_and_tables_for_print(owner, tmp_path):
    (tmp_path / "tracks.csv").write_bytes(tracks := as_csv(*map(commute, "abc", [1, 2, 3])))
    owner.upload(tracks)
    outputs = f"{owner.refresh()['url']}outputs/"
    summary = lachesis.analyze("summary", tmp_path / "tracks.csv")["summary"]
    columns = ["subject", "days", "distance_m", "radius_of_gyration_m"]
    table = owner.get(f"{outputs}summary/table/", {"column": columns})
    assert table.content.decode() == lachesis.tabulate(summary, columns=columns)

    chart = owner.get(f"{outputs}stays/chart/", {"column": "start", "subject": "b"})
    assert chart["Content-Disposition"] == 'attachment; filename="stays-start.svg"'
    assert b"Count (n = 5)" in chart.content
    assert owner.get(f"{outputs}stays/chart/", {"column": "lon"}).status_code == 400
    assert owner.get(f"{outputs}moves/table/").status_code == 404


def test_a_range_of_time_keeps_only_the_destinations_that_the_page_shows(owner):
    owner.upload(as_csv(commute("a"), commute("b", first_day=5, north=1)))
    address = f"{owner.refresh()['url']}outputs/destinations/table/"
    query = {"format": "json", "column": "visits", "until": "2024-03-07T00:00Z"}
    assert sorted(owner.get(address, query).json()["columns"][0]["cells"]) == ["2", "3"]


def test_figures_and_downloads_hide_a_stop_that_is_labelled_as_a_den(owner, fetch):
    owner.upload(as_csv(commute("a")))
    owner.post("pois/", {"category": "pan", "geometry": point(*WORK)})
    assert len(fetch("zones/", run=owner.refresh()["id"])["centres"]["x"]) == 1
    check = {"subject": owner.subjects()["a"]["id"], "time": "2024-03-04T09:00Z", "value": "den"}
    assert (made := owner.post("checks/", check)).status_code == 201, made.json()
    assert len(fetch("zones/", run=owner.refresh()["id"])["centres"]["x"]) == 2
    assert owner.table(owner.refresh()["outputs"]["stays"]).height > 0
    stays = owner.table(owner.refresh()["outputs"]["stays"], sensitive="omit")
    assert all(
        abs(lon - WORK[0]) + abs(lat - WORK[1]) > 1e-3 for lon, lat in stays["lon", "lat"].rows()
    )
