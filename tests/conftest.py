import os
import tempfile
from pathlib import Path

import django
import pytest
from django.core.management.commands import flush
from django.db import connection
from hypothesis import HealthCheck, settings

from tests.services import running_services, server  # noqa: F401 (a fixture)

# The first example of a kernel's test may compile it, so examples have no deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

# Django is set up on import, since the other conftest files import models.
HOME = tempfile.TemporaryDirectory(prefix="lachesis-tests-")
for own_server in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(own_server, None)
os.environ |= {
    "LACHESIS_HOME": HOME.name,
    "DJANGO_SETTINGS_MODULE": "lachesis_web.settings",
    "LACHESIS_ANALYSES": "tests.toy_analysis tests.toy_learner",
    "OMP_NUM_THREADS": "1",  # Several test processes share the cores.
    "PYTHONPATH": str(Path(__file__).parent.parent),
}
django.setup()
# Or parallel test processes would set Django up, on this home, before they had made their own.
del os.environ["DJANGO_SETTINGS_MODULE"]


def pytest_collection_modifyitems(items):
    """What compiles the kernels, then what is slow, so that parallel processes end together."""
    early = tuple(
        f"tests/{name}" for name in ("analyses", "apps", "browser", "lachesis_web", "test_docs")
    )
    items.sort(key=lambda item: not item.nodeid.startswith(early))


def pytest_unconfigure():
    HOME.cleanup()


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Starts the home's servers when a test first needs the database."""
    with running_services(HOME.name), pytest.MonkeyPatch.context() as patch:
        # Between tests, truncating sixty tables and making their permissions again takes longer
        # than most tests do.
        patch.setattr(connection.ops.__class__, "sql_flush", delete_rows)
        patch.setattr(flush, "emit_post_migrate_signal", lambda *_: None)
        yield


def delete_rows(operations, style, tables, **_):
    emptied = set(tables) - {"auth_permission", "django_content_type"}
    return ["".join(f"DELETE FROM {operations.quote_name(table)};" for table in emptied)]
