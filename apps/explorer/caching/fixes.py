"""A project's usable fixes, ready to draw. Only subjects that have changed are read again."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from threading import Thread
from uuid import UUID

from django.db import connection
from django.db.models import Sum

from apps.explorer.caching.sharding import shard_of
from apps.projects.cache import files_in, locked
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.results import rules_of
from apps.tracks.store import FixStore
from lachesis.analyses.builtin.cleaning import CLEANING
from lachesis.analyses.declaration import RECORDED
from lachesis.cleaning import Rules
from lachesis.maps.atlas import Atlas
from lachesis.maps.shards import Shard, to_tracks, write_shard

# Past this, drawing new fixes takes seconds to prepare.
MANY_FIXES = 2_000_000

_updating: set[UUID] = set()


class Behind(Atlas):
    """The fixes as far as they have been prepared. The rest are on their way."""


def atlas_of(project: Project) -> Atlas:
    """The fixes that pass the cleaning rules of the latest results.

    In a large project nobody waits for them: the atlas is `Behind` until they are ready.
    """
    rules = rules_of(latest_results(project))
    if opened := _opened(project, project.revision, rules):
        return opened[0]
    is_large = project.subjects.aggregate(all=Sum("fixes", default=0))["all"] > MANY_FIXES
    if not (is_large and (shards := _on_disk(project))):
        opened.append(update_atlas(project, rules))
    elif {name: shard.versions for name, shard in shards.items()} == _wanted(project, rules):
        opened.append(Atlas(list(shards.values())))
    else:
        _in_background(project.pk, lambda: update_atlas(project, rules))
        return Behind(_not_withdrawn(project, shards.values()))
    return opened[0]


@lru_cache(maxsize=8)
def _opened(project: Project, _revision: int, _rules: Rules) -> list[Atlas]:
    """Holds the atlas of that state, once this process has opened it."""
    return []


def _on_disk(project: Project) -> dict[str, Shard]:
    """Needs no lock, since each file is replaced whole."""
    shards = {}
    for path in files_in(project.pk, "fixes", "*.arrow"):
        with suppress(FileNotFoundError):
            shards[path.name] = Shard(path)
    return shards


def _not_withdrawn(project: Project, shards: Iterable[Shard]) -> list[Shard]:
    """A withdrawal removes its files only on its own host, and only after an update in progress."""
    sizes = {str(pk): fixes for pk, fixes in project.subjects.values_list("pk", "fixes")}
    return [
        shard
        for shard in shards
        if all(len(track.time) <= sizes.get(name, 0) for name, track in shard.tracks.items())
    ]


def _wanted(project: Project, rules: Rules) -> dict[str, dict[str, str]]:
    """By file, the version of each subject that it should hold."""
    recipe = f"{CLEANING.version} {rules.model_dump_json()}"
    members: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for subject, revision in project.subjects.located().values_list("pk", "revision"):
        members[f"{shard_of(subject)}.arrow"][str(subject)] = f"{revision} {recipe}"
    return members


def _in_background(project_id: UUID, work: Callable[[], object]) -> None:
    """On a thread, since the workers may be busy, or on other hosts."""

    def run() -> None:
        try:
            work()
        finally:
            _updating.discard(project_id)
            connection.close()

    if project_id not in _updating:
        _updating.add(project_id)
        Thread(target=run, daemon=True).start()


def update_atlas(project: Project, rules: Rules) -> Atlas:
    store = cache(lambda: FixStore(project))

    def up_to_date(path: Path, versions: dict[str, str]) -> Shard:
        old = Shard(path) if path.exists() else None
        if old and old.versions == versions:
            return old
        kept = dict(versions.items() & old.versions.items()) if old else {}
        tracks = {name: old.tracks[name] for name in kept if old and name in old.tracks}
        for batch in store().batches([name for name in versions if name not in kept]):
            cleaned = CLEANING.run(rules, {RECORDED: store().read(batch)})
            tracks.update(to_tracks(cleaned["fixes"]))
        write_shard(path, tracks, versions)
        return Shard(path)

    with locked(project.pk, "fixes") as folder:
        # Read under the lock, so that no slow request puts an older state in a newer one's place.
        paths = {folder / name: versions for name, versions in _wanted(project, rules).items()}
        for emptied in set(folder.iterdir()) - set(paths):
            emptied.unlink()
        return Atlas([up_to_date(path, versions) for path, versions in paths.items()])
