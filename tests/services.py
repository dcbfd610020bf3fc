"""Real servers in temporary homes."""

from contextlib import contextmanager
from pathlib import Path

from lachesis_web.home import Home
from lachesis_web.launcher import postgres, processes, programs, stores
from lachesis_web.launcher.supervision import supervising


@contextmanager
def running_services(home_dir):
    """Runs a private PostGIS and Redis, and yields the environment variables that name them."""
    home = Home(Path(home_dir).resolve())
    programs.install()
    postgres.prepare(home)
    services = [stores.database(home), stores.broker()]
    try:
        with supervising(home, services) as supervisor:
            stores.start(home, supervisor, services)
            yield {
                "LACHESIS_HOME": str(home.path),
                "DATABASE_URL": home.private_database_url,
                "REDIS_URL": home.private_redis_url,
            }
    finally:
        processes.end_all(home)
