"""The Celery app of the workers and the scheduler."""

import os
from importlib import import_module

from celery import Celery
from celery.signals import after_task_publish, beat_init, worker_init, worker_process_init
from celery.worker import WorkController

from apps.projects.pulse import pulse
from lachesis_web.launcher.processes import usable_cores

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lachesis_web.settings")
# Django's checks would import every view, and polars with them, before the workers fork.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

app = Celery("lachesis")
app.set_default()  # for every thread of the web server, and not this one alone
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


@worker_init.connect
def share_cores(sender: WorkController, **_: object) -> None:
    """Libraries read these once, on import, and would otherwise each take every core."""
    threads = max(2, usable_cores() // sender.concurrency)
    for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))


@worker_process_init.connect
def get_ready(**_: object) -> None:
    """In each child, since a thread pool started before the fork would hang after it."""
    if "project" in app.amqp.queues.consume_from:
        from lachesis.warm_up import warm_up

        import_module("apps.jobs.runner")
        warm_up()


@beat_init.connect
def pulse_while_sending(**_: object) -> None:
    after_task_publish.connect(lambda **_: pulse("scheduler"), weak=False)
