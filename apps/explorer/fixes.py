"""A project's usable fixes, ready to draw. Only subjects that have changed are read again."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path

from apps.explorer.cache import locked, shard_of
from apps.projects.models import Project
from apps.runs.history import latest_results
from apps.runs.results import rules_of
from apps.tracks.store import FixStore
from lachesis.analyses.builtin.cleaning import CLEANING
from lachesis.analyses.declaration import RECORDED
from lachesis.cleaning import Rules
from lachesis.maps.atlas import Atlas
from lachesis.maps.shards import Shard, to_tracks, write_shard


def atlas_of(project: Project) -> Atlas:
    """The fixes that pass the cleaning rules of the latest results."""
    return _opened(project, project.revision, rules_of(latest_results(project)))


@lru_cache(maxsize=8)
def _opened(project: Project, _revision: int, rules: Rules) -> Atlas:
    return update_atlas(project, rules)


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
