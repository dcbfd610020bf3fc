"""Start-up costs more than analysing a million fixes, so the command line trims and hides it."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager


def tune_process() -> None:
    """Only for a process that is ours, and before numpy is imported."""
    # Imports make many objects and no garbage. Searching them for it takes a third of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    # Otherwise each of OpenBLAS's threads spins for 2**26 cycles as it starts.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # Otherwise pydantic reads every installed package's entry points.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Arrow's own allocator has the kernel clear far more memory than Parquet's columns need.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


@contextmanager
def starting_numba() -> Iterator[None]:
    """Have numba set itself up, as it does for its first kernel, while the body reads files."""

    def start() -> None:
        from lachesis.geodesy import distance_m

        distance_m(0.0, 0.0, 0.0, 0.0)

    # Setting up is all Python, and reading needs the interpreter back after each call to polars.
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.0002)
    with ThreadPoolExecutor(1) as thread:
        thread.submit(start).add_done_callback(lambda _: sys.setswitchinterval(usual))
        yield


def load_django() -> None:
    import django

    from lachesis_web.home import Home
    from lachesis_web.launcher.stores import require_running

    require_running(Home.from_environment())
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "lachesis_web.settings")
    django.setup()
