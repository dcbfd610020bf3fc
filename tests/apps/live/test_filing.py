from datetime import timedelta
from threading import Thread

import polars as pl
from django.db import connection
from django.db.models import F

from apps.jobs.locks import turn
from apps.live.filing import file_if_free
from apps.live.models import Bookmark, Fix
from apps.live.tasks import file_due
from apps.tracks import store
from apps.tracks.models import Chunk
from tests.apps.live.devices import Sender, as_batch
from tests.samples import START, as_csv, commute


def send(member, fixes):
    answer = member.post("live/", as_batch(fixes))
    assert answer.status_code == 200, answer.content


def test_late_and_repeated_fixes_give_what_one_upload_would(project, owner, outsider):
    fixes = pl.concat([commute("a"), commute("b", north=0.1)])
    outsider.upload(as_csv(fixes))
    owner.upload(as_csv(fixes.head(500)))
    shuffled = pl.concat([fixes[400:], fixes.sample(300, seed=1)]).sample(
        fraction=1, shuffle=True, seed=2
    )
    for some in shuffled.iter_slices(400):
        file_if_free(project)
        send(owner, some)

    stays = [each.table(each.run("stays")["outputs"]["stays"]) for each in (owner, outsider)]
    assert stays[0].height and stays[0].equals(stays[1])
    assert owner.table("fixes/").equals(outsider.table("fixes/"))
    counts = [
        [(each["fixes"], each["first"], each["last"]) for each in member.rows("subjects/")]
        for member in (owner, outsider)
    ]
    assert counts[0] == counts[1]


def test_fixes_wait_ten_minutes_so_that_results_are_not_churned(project, owner):
    fixes = commute()
    send(owner, fixes.head(700))
    run = owner.refresh()
    send(owner, fixes[700:])
    file_due()
    assert owner.refresh()["id"] == run["id"]
    trail = owner.get(f"feeds/{owner.rows('feeds/')[0]['id']}/trail/", {"last_s": 7_200}).json()
    assert trail["lon"] == fixes["lon"].tail(121).to_list()

    Fix.objects.update(received=F("received") - timedelta(minutes=11))
    file_due()
    assert owner.subjects()["a"]["fixes"] == fixes.height
    assert owner.refresh()["id"] != run["id"]


def test_a_day_of_small_posts_ends_in_full_chunks_and_no_rows(project, owner):
    times = pl.datetime_range(START, START + timedelta(days=1), "20s", closed="left", eager=True)
    day = pl.DataFrame({"subject": "a", "time": times, "lon": 11.0, "lat": 46.0})
    for some in day.iter_slices(300):
        send(owner, some)
        feed = project.feeds.get()
        Bookmark.objects.update_or_create(feed=feed, defaults={"time": feed.time})
        file_if_free(project)
    assert sorted(Chunk.objects.values_list("fixes", flat=True)) == [224, 2_048, 2_048]
    assert not Fix.objects.exists()


def test_a_reader_misses_nothing_when_a_chunk_is_replaced_under_it(project, owner, monkeypatch):
    fixes = commute(days=1)
    send(owner, fixes.head(100))
    file_if_free(project)
    send(owner, fixes[100:])
    read_chunks = store.read_chunks

    def after_filing(*args, **options):
        monkeypatch.undo()
        file_if_free(project)
        return read_chunks(*args, **options)

    monkeypatch.setattr(store, "read_chunks", after_filing)
    assert store.FixStore(project).read([project.subjects.get().pk]).height == fixes.height


def test_ingest_goes_on_while_a_job_has_the_project(project, owner):
    def meanwhile():
        send(owner, commute("b", days=1))
        file_if_free(project)
        connection.close()

    with turn(project.pk):
        project.revise()
        (thread := Thread(target=meanwhile)).start()
        thread.join(60)
        assert not thread.is_alive()
    assert not project.subjects.exists()
    assert owner.table("fixes/").height == commute(days=1).height


def test_live_fixes_follow_deployments_and_outlast_a_withdrawn_file(owner):
    upload = owner.upload(as_csv(commute("collar", days=1)))
    send(owner, commute("collar", days=1, first_day=1))
    owner.delete(upload["url"])
    owner.post("deployments/", {"device": "collar", "subject": "Bruno"})
    assert owner.table("fixes/")["subject"].value_counts().rows() == [("Bruno", 401)]
    assert [each["name"] for each in owner.rows("feeds/")] == ["Bruno"]


def test_erasing_a_feed_leaves_uploads_and_other_feeds(project, owner):
    owner.upload(as_csv(commute("a", days=1)))
    send(owner, pl.concat(commute(each, days=1, first_day=1) for each in "abc"))
    file_if_free(project)
    send(owner, commute("a", days=1, first_day=2))
    for feed in owner.rows("feeds/")[:2]:
        assert owner.delete(f"feeds/{feed['id']}/").status_code == 204
    assert {name: each["fixes"] for name, each in owner.subjects().items()} == {"a": 401, "c": 401}
    assert owner.table("fixes/").height == 802


def test_a_deleted_subject_leaves_no_position_and_no_key(project, owner):
    phone = Sender(owner, subject="Jane")
    phone.send(*commute(days=1).drop("subject").to_dicts())
    owner.post("deployments/", {"device": "collar", "subject": "Bruno"})
    send(owner, commute("collar", days=1))
    file_if_free(project)
    for name in ("Jane", "Bruno"):
        assert owner.delete(f"subjects/{owner.subjects()[name]['id']}/").status_code == 204
    assert [(each["device"], each["lon"]) for each in owner.rows("feeds/")] == [("collar", None)]
    assert not Fix.objects.exists()
    assert phone.send().status_code == 401
