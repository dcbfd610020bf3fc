#!/usr/bin/env python
"""Start one more worker. Arguments go to `celery worker`."""

import sys

from lachesis_web.celery import app

if __name__ == "__main__":
    app.worker_main(["worker", *sys.argv[1:]])
