import shutil
from pathlib import Path
from uuid import UUID

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.explorer.caching import fixes, sharding
from apps.explorer.tasks import prepare_workspace
from apps.tracks.store import FixStore
from tests.samples import START, as_csv, commute

DAY = commute(days=1).height


@pytest.fixture
def files(project, settings):
    return lambda: sorted(Path(settings.CACHE_ROOT, str(project.pk)).glob("workspace/*/*/*"))


@pytest.fixture
def subjects_read(monkeypatch):
    seen, read = [], FixStore.read
    monkeypatch.setattr(
        FixStore, "read", lambda store, ids, *times: seen.extend(ids) or read(store, ids, *times)
    )
    return seen


def test_only_a_changed_subject_is_read_again(owner, fetch, subjects_read):
    # More subjects than shards, so that some share one.
    owner.upload(as_csv(*(commute(f"s{number}", days=1) for number in range(40))))
    assert fetch("extent/")["extent"]["fixes"] == 40 * DAY
    ids = {name: each["id"] for name, each in owner.subjects().items()}
    shards = [sharding.shard_of(UUID(each)) for each in ids.values()]
    name = list(ids)[max(range(40), key=lambda at: shards.count(shards[at]))]

    owner.upload(as_csv(commute(name, days=1, first_day=1)))
    subjects_read.clear()
    assert fetch("extent/")["extent"]["fixes"] == 41 * DAY
    assert subjects_read == [ids[name]]


def test_a_worker_leaves_the_page_nothing_to_read(project, owner, fetch, subjects_read):
    owner.upload(as_csv(commute()))
    owner.refresh()
    prepare_workspace(str(project.pk))
    subjects_read.clear()
    assert fetch("extent/")["extent"]["fixes"] == 2 * DAY
    assert not subjects_read


def test_nothing_of_withdrawn_fixes_stays(owner, fetch, files):
    owner.upload(as_csv(commute("stays")))
    upload = owner.upload(as_csv(commute("goes", north=1)))
    run, gone = owner.refresh(), owner.subjects()["goes"]["id"]
    assert gone in fetch("tracks/")
    assert any(gone.encode() in file.read_bytes() for file in files())

    assert owner.delete(upload["url"]).status_code == 204
    assert not any(gone.encode() in file.read_bytes() for file in files())
    assert list(fetch("tracks/")) == [owner.subjects()["stays"]["id"]]
    fetch("layers/stays/", 404, run=run["id"])


def test_a_deleted_run_takes_its_tables_with_it(owner, fetch, files):
    owner.upload(as_csv(commute()))
    run = owner.refresh()
    fetch("tables/stays/")
    assert any(run["id"] in file.name for file in files())
    owner.delete(run["url"])
    assert not any(run["id"] in file.name for file in files())


def test_the_cache_can_be_deleted(project, owner, fetch, settings):
    owner.upload(as_csv(commute()))
    fetch("extent/")
    shutil.rmtree(Path(settings.CACHE_ROOT, str(project.pk)))
    owner.upload(as_csv(commute("b")))
    assert fetch("extent/")["extent"]["fixes"] == 4 * DAY


def test_the_map_follows_the_cleaning_rules_of_the_latest_run(owner, fetch):
    is_spike = pl.int_range(pl.len()) == 60
    owner.upload(as_csv(commute(days=1).with_columns(lon=pl.col("lon") + is_spike / 10)))
    assert fetch("extent/")["extent"]["fixes"] == DAY - 1
    owner.run("stays", clean=False)
    assert fetch("extent/")["extent"]["fixes"] == DAY


def test_query_counts_do_not_grow_with_subjects(project, owner, fetch):
    start = int(START.timestamp() * 1_000)
    day = {"start": start, "end": start + 86_400_000, "bins": 24}
    paths = ["", "extent/", "tiles/0/0/0.png", "tracks/", "layers/stays/", "layers/trips/"]
    paths += ["layers/destinations/", "activity/", "lanes/", "frames/", "tables/stays/"]
    paths += ["tables/destinations/", "tables/trips/charts/", "previews/stays/"]

    def counts(names):
        owner.upload(as_csv(*(commute(name, days=1) for name in names)))
        owner.refresh()
        prepare_workspace(str(project.pk))
        ids, found = [each["id"] for each in owner.subjects().values()], {}
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                fetch(path, subject=ids, sort="subject", **day)
            found[path] = len(queries)
        return found

    counts(["a"])  # so that both later runs have one before them
    assert counts(["b"]) == counts([f"s{number}" for number in range(40)])


def test_in_a_large_project_nobody_waits_for_new_fixes(owner, fetch, monkeypatch, subjects_read):
    later = []
    monkeypatch.setattr(fixes, "MANY_FIXES", 100)
    monkeypatch.setattr(fixes, "_in_background", lambda _, work: later.append(work))

    def seen():
        found = fetch("extent/")
        return found["extent"]["fixes"], found["behind"]

    owner.upload(as_csv(commute("a")))
    assert seen() == (2 * DAY, False)
    owner.upload(as_csv(commute("b", north=5)))
    subjects_read.clear()
    assert (*seen(), subjects_read) == (2 * DAY, True, [])
    later.pop()()
    assert seen() == (4 * DAY, False)


@pytest.mark.parametrize("whose", ["a", "b"])
def test_a_map_that_is_behind_draws_no_withdrawn_fixes(owner, fetch, monkeypatch, whose):
    owner.upload(as_csv(commute("a")))
    upload = owner.upload(as_csv(commute(whose, first_day=5)))
    assert fetch("extent/")["extent"]["fixes"] == 4 * DAY
    monkeypatch.setattr(fixes, "MANY_FIXES", 100)
    monkeypatch.setattr(fixes, "_in_background", lambda *_: None)
    monkeypatch.setattr("apps.explorer.apps.forget", lambda *_: None)  # as on another host
    owner.delete(upload["url"])
    found = fetch("extent/")
    assert found["behind"]
    assert found["extent"] is None or found["extent"]["fixes"] == 2 * DAY
