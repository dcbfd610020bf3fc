"""What a client can leave out of an output or an export."""

import polars as pl

from tests.samples import HOME, WORK, as_csv, commute

AT_WORK = ",".join(str(each + side) for side in (-1e-3, 1e-3) for each in WORK)


def test_outputs_and_fixes_are_narrowed_by_time_and_box(owner):
    owner.upload(as_csv(commute()))
    outputs = owner.refresh()["outputs"]
    first_day = {"until": "2024-03-04T23:00Z"}
    assert owner.table(outputs["stays"], bbox=AT_WORK).height == 2
    assert owner.table(outputs["stays"], bbox=AT_WORK, **first_day).height == 1
    assert owner.table(outputs["trips"], bbox="11.02,46,11.03,47", **first_day).height == 2
    assert owner.table("fixes/", since="2024-03-05T00:00Z", bbox=AT_WORK).height == 121
    assert owner.table("fixes/", bbox="179,40,11.001,50").height == 4 * 121
    assert "bbox" in owner.get("fixes/", {"bbox": "1,2,3"}).json()["fields"]


def test_exports_hide_homes_and_refuse_to_guess(owner):
    owner.upload(as_csv(commute()))
    outputs = owner.refresh()["outputs"]
    near_home = ((pl.col("lon") - HOME[0]).abs() < 1e-3) & ((pl.col("lat") - HOME[1]).abs() < 3e-4)
    for url in ("fixes/", outputs["stays"], outputs["destinations"]):
        whole, blurred, rest = (owner.table(url, sensitive=how) for how in ("keep", "blur", "omit"))
        assert whole.height == blurred.height > rest.height > 0
        assert [each.filter(near_home).is_empty() for each in (whole, blurred, rest)] == [0, 1, 1]

    owner.upload(as_csv(commute("new", north=1)))
    assert "not up to date" in owner.get("fixes/", {"sensitive": "omit"}).json()["detail"]


def test_subjects_go_by_name_and_times_by_an_unmistakable_zone(owner):
    owner.upload(as_csv(*(commute(name, days=1).gather_every(60) for name in ("105", "a b"))))
    owner.patch("", {"timezone": "Asia/Shanghai"})
    assert set(owner.table("fixes/", subject="a b")["subject"]) == {"a b"}
    assert "no subject called 106" in owner.get("fixes/?subject=106").json()["detail"]
    assert "subjects" in owner.get("fixes/?subjects=105").json()["fields"]

    as_typed = owner.get("fixes/?since=2024-03-04T18:00+08:00").getvalue()
    assert as_typed == owner.get("fixes/?since=2024-03-04T10:00Z").getvalue()
    assert as_typed != owner.get("fixes/").getvalue()
    assert "Asia/Shanghai" in owner.get("fixes/?since=2024-03-04T18:00").json()["detail"]
