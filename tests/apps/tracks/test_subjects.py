import polars as pl
import pytest

from tests.samples import as_csv, commute

DAY = commute(days=1).height
COLLAR = as_csv(commute("C1", days=3).rename({"subject": "collar_id"}))
WINDOWS = b"""tag-id,animal-id,deploy-on-date,deploy-off-date
C1,doe,2024-03-04 00:00:00.000,2024-03-05 00:00:00.000
C1,buck,2024-03-06 00:00:00.000,
"""


def flags(member):
    counts = member.table("fixes/").group_by("subject", "flag").len()
    return {(subject, flag): count for subject, flag, count in counts.rows()}


def test_a_reused_collar_is_divided_by_imported_deployments(owner):
    owner.upload(COLLAR)
    windows = owner.upload(WINDOWS, "reference.csv")
    assert (windows["report"]["new"], windows["report"]["deployments"]) == (0, 2)
    assert list(owner.subjects()) == ["buck", "doe"]
    counts = flags(owner)
    assert (counts.pop(("doe", None)), counts.pop(("buck", None))) == (DAY, DAY)
    assert {flag for _, flag in counts} == {"outside_deployment"}
    assert sum(counts.values()) == DAY

    owner.delete(windows["url"])
    assert flags(owner) == {("C1", None): 3 * DAY}


def test_deployments_may_come_first_and_twice(owner):
    first = owner.upload(WINDOWS, "reference.csv")
    owner.upload(WINDOWS, "reference.csv")
    owner.upload(COLLAR)
    owner.delete(first["url"])
    assert len(owner.rows("deployments/")) == 2
    assert flags(owner)["doe", None] == DAY


def test_deployments_are_edited_and_cannot_overlap(owner):
    owner.upload(COLLAR)
    doe = owner.post("deployments/", {"device": "C1", "subject": "doe"}).json()
    buck = {"device": "C1", "subject": "buck", "start": "2024-03-05T00:00Z"}
    assert "at once" in owner.post("deployments/", buck).json()["detail"]
    assert list(owner.subjects()) == ["doe"]

    owner.patch(f"deployments/{doe['id']}/", {"end": "2024-03-05T00:00Z"})
    assert owner.post("deployments/", buck).status_code == 201
    assert flags(owner) == {("doe", None): DAY, ("buck", None): 2 * DAY}


def test_rows_with_no_animal_are_kept_as_undeployed(owner):
    animal = pl.when(pl.int_range(pl.len()) >= DAY).then("subject")
    fixes = commute().select("time", "lon", "lat", animal_id=animal, tag_id=pl.lit("T"))
    assert owner.upload(as_csv(fixes))["report"]["new"] == 2 * DAY
    assert owner.rows("devices/")[0]["undeployed_fixes"] == DAY
    assert flags(owner) == {("a", None): DAY, (None, None): DAY}

    owner.post("deployments/", {"device": "T", "subject": "b", "end": "2024-03-05T00:00Z"})
    assert owner.rows("devices/")[0]["undeployed_fixes"] == 0
    assert flags(owner) == {("a", None): DAY, ("b", None): DAY}


def test_later_files_reach_a_renamed_subject_and_results_follow_the_name(owner):
    owner.upload(as_csv(commute("a"), commute("b")))
    run = owner.run("stays")
    url = f"subjects/{owner.subjects()['a']['id']}/"
    assert "Merge" in owner.patch(url, {"name": "b"}).json()["fields"]["name"]
    owner.patch(url, {"name": "first"})
    assert set(owner.table(run["outputs"]["stays"])["subject"]) == {"first", "b"}
    owner.upload(as_csv(commute("a", days=1, first_day=2)))
    assert owner.subjects()["first"]["fixes"] == 3 * DAY


def test_merging_joins_fixes_and_later_files(owner):
    owner.upload(as_csv(commute("a"), commute("A", first_day=1)))
    ids = {name: each["id"] for name, each in owner.subjects().items()}
    assert owner.post(f"subjects/{ids['A']}/merge/", {"into": ids["a"]}).json()["fixes"] == 3 * DAY
    owner.upload(as_csv(commute("A", days=1, first_day=3)))
    assert flags(owner) == {("a", None): 4 * DAY}


def test_a_person_overrules_cleaning_both_ways_and_can_undo_it(owner):
    fixes = commute(days=1)
    fixes[50, "lat"] = 46.03
    owner.upload(as_csv(fixes))
    assert flags(owner)["a", "spike"] == 1

    def mark(first, last, verdict):
        span = {"start": fixes["time"][first], "end": fixes["time"][last], "verdict": verdict}
        return owner.post("marks/", {"subject": owner.subjects()["a"]["id"], **span}).json()

    mark(50, 50, "keep")
    by_hand = mark(10, 12, "flag")
    assert flags(owner) == {("a", None): DAY - 3, ("a", "by_hand"): 3}
    assert owner.table(owner.run("stays")["outputs"]["flags"]).height == 3
    owner.delete(f"marks/{by_hand['id']}/")
    assert owner.table(owner.run("stays")["outputs"]["flags"]).height == 0


def windows(*rows):
    return "\n".join(["collar_id,animal_id,start,end", *rows]).encode()


def test_a_recapture_and_a_handover_on_one_date_lose_no_day(owner):
    owner.upload(COLLAR)
    sheet = windows(
        "C1,doe,2024-03-04,2024-03-05", "C1,doe,2024-03-05,2024-03-06", "C1,buck,2024-03-06,"
    )
    owner.upload(sheet, timezone="UTC")
    assert flags(owner) == {("doe", None): 2 * DAY, ("buck", None): DAY}


def test_withdrawing_a_correction_brings_back_what_it_corrected(owner):
    owner.upload(COLLAR)
    owner.upload(windows("C1,doe,2024-03-04,2024-03-06"), timezone="UTC")
    correction = owner.upload(windows("C1,doe,2024-03-05,2024-03-05"), timezone="UTC")
    assert flags(owner)["doe", None] == DAY
    owner.delete(correction["url"])
    assert flags(owner) == {("doe", None): 3 * DAY}


def test_a_persons_window_and_name_outlast_the_file_coming_again(owner):
    sheet = windows("C1,doe,2024-03-04,2024-03-06")
    owner.upload(COLLAR)
    owner.upload(sheet, timezone="UTC")
    owner.patch(f"subjects/{owner.subjects()['doe']['id']}/", {"name": "hind"})
    owner.patch(f"deployments/{owner.rows('deployments/')[0]['id']}/", {"end": "2024-03-05"})
    assert owner.upload(sheet, timezone="UTC")["state"] == "done"
    assert flags(owner) == {("hind", None): 2 * DAY, ("hind", "outside_deployment"): DAY}


@pytest.mark.parametrize("order", [1, -1])
def test_collar_1_is_not_animal_1(owner, order):
    collars = pl.concat([commute("1"), commute("2", north=1)]).rename({"subject": "collar_id"})
    for content in [as_csv(collars), windows("2,1,2024-03-01,")][::order]:
        owner.upload(content, timezone="UTC")
    assert flags(owner) == {("1", None): 2 * DAY, ("Device 1", None): 2 * DAY}


def test_a_mark_stays_on_its_fixes_whoever_comes_to_have_them(owner):
    upload = owner.upload(COLLAR)
    owner.upload(as_csv(commute("doe", north=1e-4)))
    day = {"start": "2024-03-04T00:00Z", "end": "2024-03-05T00:00Z", "verdict": "flag"}
    owner.post("marks/", {"subject": owner.subjects()["C1"]["id"], **day})
    owner.post("deployments/", {"device": "C1", "subject": "doe"})
    assert flags(owner)["doe", "by_hand"] == DAY
    owner.delete(upload["url"])
    assert flags(owner) == {("doe", None): 2 * DAY}
    owner.upload(COLLAR)
    assert flags(owner)["doe", "by_hand"] == DAY
