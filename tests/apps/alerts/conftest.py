from datetime import timedelta

import pytest
from django.utils import timezone

from apps.alerts.watching import ProjectWatcher
from tests.apps.live.devices import as_batch


@pytest.fixture
def arrive(project, owner):
    """Sends any fixes, has a new watcher look so many minutes later, and gives the inbox."""

    def arrive(fixes=None, minutes_later=0):
        if fixes is not None:
            assert owner.post("live/", as_batch(fixes)).status_code == 200
        ProjectWatcher(project.pk).look(timezone.now() + timedelta(minutes=minutes_later))
        return owner.rows("alerts/")

    return arrive
