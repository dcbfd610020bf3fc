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


def test_results_go_with_a_subject_whose_fixes_were_then_another_s(owner):
    owner.upload(as_csv(commute("C1").rename({"subject": "collar"})))
    run = owner.run("trips")
    owner.post("deployments/", {"device": "C1", "subject": "doe"})
    assert owner.delete(f"subjects/{owner.subjects()['doe']['id']}/").status_code == 204
    assert owner.get(run["outputs"]["trips"]).status_code == 404
    assert not owner.project.parts.exists()
