"""A project's usable fixes, ready to draw. Only subjects that have changed are read again."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from django.db.models import Sum

from apps.explorer.caching.folder import locked, shard_of
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.models import Run
from apps.runs.results import rules_of
from apps.tracks.store import FixStore
from lachesis.analyses.builtin.cleaning import CLEANING
from lachesis.analyses.declaration import RECORDED
from lachesis.cleaning import Rules
from lachesis.maps.atlas import Atlas
from lachesis.maps.shards import Shard, to_tracks, write_shard

# Past this, drawing new fixes takes seconds to prepare.
MANY_FIXES = 2_000_000


def atlas_of(project: Project, run: Run | None = None) -> Atlas:
    """The fixes that pass the cleaning rules of the latest results.

    In a large project, whoever is looking at an earlier run keeps its fixes, and so need not wait.
    """
    rules = rules_of(latest_results(project))
    then = _opened(project, run.revision, rules) if run and run.revision != project.revision else []
    if then and _is_large(project):
        return then[0]
    if not (now := _opened(project, project.revision, rules)):
        now.append(update_atlas(project, rules))
    return now[0]


@lru_cache(maxsize=8)
def _opened(project: Project, _revision: int, _rules: Rules) -> list[Atlas]:
    """Holds the atlas of that state, once this process has opened it."""
    return []


def _is_large(project: Project) -> bool:
    return project.subjects.aggregate(all=Sum("fixes", default=0))["all"] > MANY_FIXES


def update_atlas(project: Project, rules: Rules) -> Atlas:
    store = cache(lambda: FixStore(project))
    recipe = f"{CLEANING.version} {rules.model_dump_json()}"
    with locked(project.pk, "fixes") as folder:
        # Read under the lock, so that no slow request puts an older state in a newer one's place.
        members: defaultdict[int, dict[str, str]] = defaultdict(dict)
        for subject, revision in project.subjects.located().values_list("pk", "revision"):
            members[shard_of(subject)][str(subject)] = f"{revision} {recipe}"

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

        paths = {folder / f"{number}.arrow": versions for number, versions in members.items()}
        for emptied in set(folder.iterdir()) - set(paths):
            emptied.unlink()
        return Atlas([up_to_date(path, versions) for path, versions in paths.items()])
