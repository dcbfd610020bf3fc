import os
import tempfile

import django
import pytest
from hypothesis import HealthCheck, settings

# The first example of a kernel's test may compile it, so examples have no deadline.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Point Django at a temporary home. Its servers start when a test first needs them."""
    home = tempfile.TemporaryDirectory(prefix="lachesis-tests-")
    config.add_cleanup(home.cleanup)
    os.environ["LACHESIS_HOME"] = home.name
    os.environ["DJANGO_SETTINGS_MODULE"] = "lachesis_web.settings"
    os.environ["LACHESIS_ANALYSES"] = "tests.toy_analysis"
    os.environ["PYTHONPATH"] = str(config.rootpath)
    django.setup()


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    from tests.services import running_services

    if {"DATABASE_URL", "REDIS_URL"} <= os.environ.keys():
        yield
    else:
        with running_services(os.environ["LACHESIS_HOME"]):
            yield
