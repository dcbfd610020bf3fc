import polars as pl
import pytest

from tests.apps.pois.entering import add, point, send, undo
from tests.samples import HOME, WORK, as_csv, commute

AT_WORK = "2024-03-04T09:00:00Z"


@pytest.fixture
def subject(owner):
    owner.upload(as_csv(commute()))
    return owner.subjects()["a"]["id"]


def activities(member):
    run = member.refresh()
    assert run["state"] == "done", run["error"]
    return member.table(run["outputs"]["activities"])


def at_work(member):
    return activities(member).filter(pl.col("lon") > 11.04)["activity"].to_list()


def test_a_refresh_follows_pois_categories_and_checks(owner, subject):
    assert "activities" not in owner.refresh()["outputs"]
    add(owner, "office", point(*WORK))
    assert at_work(owner) == ["working", "working"]
    owner.post("categories/", {"categories": [{"category": "office", "activity": "napping"}]})
    assert at_work(owner) == ["napping", "napping"]

    stop = activities(owner).filter(activity="napping").row(0, named=True)
    check = {"subject": subject, "time": stop["start"], "end": stop["end"]}
    for value in ("Meeting", "party"):
        made = owner.post("checks/", check | {"value": value}).json()
    assert at_work(owner) == ["party", "napping"]
    undo(owner, made)
    assert at_work(owner) == ["meeting", "napping"]


def test_a_check_is_edited_like_a_poi(owner, subject):
    made = owner.post("checks/", {"subject": subject, "time": AT_WORK, "value": "kill"}).json()
    url, version = f"checks/{made['id']}/", {"version": made["version"]}
    assert "end" in owner.patch(url, version | {"end": "2020-01-01T00:00Z"}).json()["fields"]
    assert owner.patch(url, version | {"note": "A guanaco"}).json()["note"] == "A guanaco"
    assert owner.patch(url, version | {"note": "A hare"}).status_code == 409
    times = f"since={AT_WORK}", "since=2024-03-05T00:00Z", "until=2024-03-03T00:00Z"
    assert [len(owner.rows(f"checks/?subject=a&{each}")) for each in times] == [1, 0, 0]
    assert [len(owner.rows(f"changes/?since={at}-01-01T00:00Z")) for at in (2020, 2999)] == [2, 0]


def test_checks_outlast_merging_and_withdrawing(owner, subject):
    second = owner.upload(as_csv(commute("b", first_day=2)))
    owner.post("checks/", {"subject": subject, "time": AT_WORK, "value": "kill"})
    owner.post(f"subjects/{subject}/merge/", {"into": owner.subjects()["b"]["id"]})
    assert at_work(owner)[0] == "kill"

    for upload in owner.rows("uploads/"):
        assert owner.delete(upload["url"]).status_code == 204
    assert [check["subject_name"] for check in owner.rows("checks/")] == ["b"]
    assert owner.upload(as_csv(commute("b")))["id"] != second["id"]
    assert at_work(owner)[0] == "kill"


def test_a_table_asks_for_its_zone_and_lists_what_matches_no_stop(owner, subject):
    table = b"animal,time,found\nA,2024-03-04 06:00,Kill\n"
    table += b"a,2024-03-14 20:00,bed\nz,2024-03-04 06:00,bed"
    job = send(owner, "check-imports", "checks.csv", table)
    assert [question["key"] for question in job["request"]["questions"]] == ["timezone"]
    job = owner.finish(owner.post(job["url"] + "answers/", {"timezone": "-03:00"}))
    assert (job["report"]["new"], job["report"]["untracked"]) == (3, ["z"])
    assert at_work(owner)[0] == "kill"
    unmatched = owner.rows("checks/?unmatched=true")
    assert [(each["subject_name"], each["time"][11:16]) for each in unmatched] == [
        ("a", "23:00"),
        ("z", "09:00"),
    ]
    assert all(each["problem"] for each in unmatched)
    again = send(owner, "check-imports", "checks.csv", table, timezone="-03:00")
    assert (again["report"]["new"], again["report"]["duplicates"]) == (0, 3)
    assert "1 of kill" in owner.get("checks/model/").json()["note"]


def test_a_table_that_comes_again_corrects_checks_and_never_doubles_them(owner, subject):
    def import_table(found, timezone="UTC"):
        table = f"subject,time,activity\na,2024-03-04 09:00,{found}".encode()
        return send(owner, "check-imports", "checks.csv", table, timezone=timezone)

    first = import_table("kill")
    assert "another time zone" in import_table("kill", "+02:00")["error"]
    corrected = import_table("bed")
    assert (corrected["report"]["replaced"], import_table("kill")["report"]["new"]) == (1, 0)
    assert [check["value"] for check in owner.rows("checks/")] == ["bed"]
    undo(owner, corrected)
    undo(owner, first)
    assert import_table("kill", "+02:00")["state"] == "done"
    assert [check["time"] for check in owner.rows("checks/")] == ["2024-03-04T07:00:00Z"]


def test_the_field_sheet_comes_back_as_checks(owner, subject):
    owner.finish(owner.post("runs/", {"analysis": "sites", "also": ["activities"]}))
    header, home, work = owner.get("sites/export/?format=csv").getvalue().splitlines()
    assert header.endswith(b",found")
    sheet = b"\n".join([header, home, work + b"Bed site"])
    report = send(owner, "check-imports", "sheet.csv", sheet)["report"]
    assert (report["new"], report["blank"], report["duplicates"]) == (1, 1, 0)
    assert at_work(owner)[-1] == "bed site"
    assert [site["checked"] for site in owner.rows("sites/")] == [False, True]


def test_sites_are_labelled_checked_and_exported(project, owner, viewer):
    owner.patch(f"/api/v1/projects/{project.pk}/", {"kind": "wildlife"})
    assert viewer.get("sites/").json()["run"] is None
    owner.upload(as_csv(commute("a"), commute("b", days=1)))
    owner.finish(owner.post("runs/", {"analysis": "sites", "params": {"stays": "stays"}}))
    home, work = viewer.rows("sites/?labelled=false")
    assert (home["lon"], work["lon"]) == pytest.approx((HOME[0], WORK[0]), abs=1e-3)
    assert [(user["name"], user["visits"]) for user in work["users"]] == [("a", 2), ("b", 1)]
    assert [(each["names"], each["times"]) for each in work["met"]] == [(["a", "b"], 1)]
    assert viewer.rows(f"sites/?after={home['rank']}") == [work]

    owner.post("sites/label/", {"destination": home["destination"], "category": "den"})
    owner.post("sites/check/", {"destination": work["destination"], "value": "kill"})
    assert owner.post("sites/label/", {"destination": 1, "category": "den"}).status_code == 404
    owner.upload(as_csv(commute("a", days=1, first_day=2)))
    found = activities(owner)
    assert set(found.filter(pl.col("lon") < 11.01)["activity"]) == {"denning"}
    assert found.filter(activity="kill", source="person").height == 3
    assert [site["name"] for site in viewer.rows("sites/?labelled=false")] == [work["name"]]
    gpx = viewer.get("sites/export/?checked=false&since=&format=gpx").getvalue().decode()
    assert (gpx.count("<wpt"), f"<name>{home['name']}</name>" in gpx) == (1, True)
    assert "<desc>a, b: " in gpx
    assert "last 2024-03-06, probably denning</desc>" in gpx
    assert b"<wpt" not in viewer.get("sites/export/?since=2024-03-07").getvalue()
