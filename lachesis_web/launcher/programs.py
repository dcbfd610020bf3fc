"""PostgreSQL, PostGIS and Redis from conda-forge, installed once for all of a user's homes."""

import fcntl
import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import platformdirs

from lachesis_web.home import SetupError
from lachesis_web.launcher.processes import python_module

# A database folder opens only in the major version of PostgreSQL that made it.
PACKAGES = ["postgresql=18", "postgis=3.6", "redis-server"]


def prefix() -> Path:
    if named := os.environ.get("LACHESIS_PROGRAMS"):
        cache = Path(named).expanduser().resolve()
    elif os.geteuid() == 0:
        cache = Path("/var/cache/lachesis")  # PostgreSQL's account cannot enter root's home
    else:
        cache = platformdirs.user_cache_path("lachesis")
    return cache / "postgresql-18-postgis-3.6"


def path_of(program: str) -> str:
    return str(prefix() / "bin" / program)


def are_installed() -> bool:
    needed = ["complete", "bin/initdb", "bin/postgres", "bin/redis-server"]
    return all((prefix() / name).exists() for name in needed)


def install(say: Callable[[str], None] = lambda _: None) -> None:
    if are_installed():
        return
    say("Installing PostGIS and Redis (a download of about 100 MB, needed once)")
    # In a process of its own, which Ctrl-C can end at once, and whose files any account can run.
    result = subprocess.run(python_module(__name__), umask=0o022, capture_output=True, text=True)
    if not are_installed():
        raise SetupError(
            f"Could not install PostGIS and Redis into {prefix()}:\n"
            f"{textwrap.indent(result.stderr.strip() or 'It was interrupted.', '  ')}\n"
            "Check the network, and that folder's space and permissions, then try again.\n"
            "Or set DATABASE_URL and REDIS_URL to use servers of your own."
        )


async def download(packages: list[str], target: Path, is_installed: Callable[[], bool]) -> None:
    import rattler

    target.parent.mkdir(parents=True, exist_ok=True)
    with (target.parent / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_installed():
            return
        shutil.rmtree(target, ignore_errors=True)
        downloads = target.parent / "downloads"  # whole packages are kept for the next attempt
        client = rattler.Client(timeout=300)  # so that a stalled download ends in a message
        records = await rattler.solve(
            [os.environ.get("LACHESIS_CONDA_CHANNEL") or "conda-forge"],
            packages,
            gateway=rattler.Gateway(cache_dir=downloads / "index", client=client),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, target, cache_dir=downloads, client=client, show_progress=False
        )
        (target / "complete").touch()
        shutil.rmtree(downloads)


if __name__ == "__main__":
    import asyncio

    try:
        asyncio.run(download(PACKAGES, prefix(), are_installed))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
