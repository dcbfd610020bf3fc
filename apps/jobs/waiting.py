"""Holds a request until its job has ended, so that a client neither spins nor oversleeps."""

import time
from threading import BoundedSemaphore

from apps.jobs.models import Job

MOST_WAIT_S = 30
# Each takes one of a web process's threads, and pages need the rest. Further requests wait briefly.
_waiting = BoundedSemaphore(4)
CROWDED_WAIT_S = 0.5


def wait_for(job: Job, seconds: float) -> None:
    start, has_room = time.monotonic(), _waiting.acquire(blocking=False)
    seconds = min(seconds, MOST_WAIT_S if has_room else CROWDED_WAIT_S)
    try:
        while Job.objects.active().filter(pk=job.pk).exists():
            if (waited_s := time.monotonic() - start) >= seconds:
                return
            time.sleep(min(0.01 + waited_s / 20, 0.25))
    finally:
        if has_room:
            _waiting.release()
