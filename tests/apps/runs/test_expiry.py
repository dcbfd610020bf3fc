"""Which results go when fixes do."""

import polars as pl

from apps.projects.cache import files_in
from tests.samples import as_csv, commute


def track(name, **options):
    return commute(name, days=1, **options).gather_every(10)


def has_results(member, run):
    return member.get(run["outputs"]["stays"]).status_code == 200


def deploy_unnamed_fixes(member):
    """Gives an upload and a deployment, without which its fixes are nobody's."""
    unnamed = track("a").with_columns(subject=None, collar=pl.lit("C1"))
    upload = member.upload(as_csv(pl.concat([unnamed, track("b")], how="diagonal_relaxed")))
    member.upload(as_csv(track("b")))
    deployment = member.post("deployments/", {"device": "C1", "subject": "doe"}).json()
    assert member.subjects()["doe"]["fixes"] == unnamed.height
    return upload, f"deployments/{deployment['id']}/"


def test_results_go_with_a_subject_whose_fixes_were_then_another_s(owner):
    owner.upload(as_csv(track("C1").rename({"subject": "collar"})))
    run = owner.run("stays")
    owner.post("deployments/", {"device": "C1", "subject": "doe"})
    assert owner.delete(f"subjects/{owner.subjects()['doe']['id']}/").status_code == 204
    assert not has_results(owner, run)
    assert not owner.project.parts.exists()


def test_results_go_with_fixes_that_have_since_become_nobody_s(owner):
    upload, deployment = deploy_unnamed_fixes(owner)
    run = owner.run("stays")
    assert has_results(owner, run)
    assert files_in(owner.project.pk, "results", "*")
    assert owner.delete(deployment).status_code == 204
    assert owner.delete(upload["url"]).status_code == 204
    assert not files_in(owner.project.pk, "results", "*")
    assert not has_results(owner, run)


def test_results_outlast_a_subject_that_had_no_part_in_them(owner):
    owner.upload(as_csv(track("a")))
    run = owner.run("stays")
    owner.upload(as_csv(track("a", first_day=1)))
    owner.upload(as_csv(track("b")))
    assert owner.delete(f"subjects/{owner.subjects()['b']['id']}/").status_code == 204
    assert has_results(owner, run)


def test_results_outlast_an_upload_that_came_after_them(owner):
    owner.upload(as_csv(track("a")))
    earlier = owner.run("stays")
    mistake = owner.upload(as_csv(track("a", first_day=1)))
    later = owner.run("stays")
    assert owner.delete(mistake["url"]).status_code == 204
    assert (len(owner.rows(earlier["outputs"]["stays"])), has_results(owner, later)) == (3, False)


def test_results_go_with_the_last_upload_that_held_their_fixes(owner):
    first = owner.upload(as_csv(track("a")))
    run = owner.run("destinations")
    both = owner.upload(as_csv(pl.concat([track("a"), track("a", first_day=1)])))
    assert owner.delete(first["url"]).status_code == 204
    assert has_results(owner, run)
    assert owner.delete(both["url"]).status_code == 204
    assert not has_results(owner, run)
    assert not owner.project.parts.exists()


def test_a_borrowed_model_goes_with_the_fixes_that_it_learned_from(owner):
    upload, deployment = deploy_unnamed_fixes(owner)
    lender = owner.run("look-ahead")
    assert owner.delete(deployment).status_code == 204
    run = owner.finish(owner.post("runs/", {"analysis": "look-ahead", "model": lender["id"]}))
    assert owner.delete(upload["url"]).status_code == 204
    assert owner.get(run["models"]["look_ahead_model"]).status_code == 404
