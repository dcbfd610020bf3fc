"""Programs that only tests need, from conda-forge."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from lachesis_web.launcher import programs


def folder_with(package):
    target = programs.prefix().parent / f"tests-{package}"
    installing = programs.download([package], target, (target / "complete").exists)
    with ThreadPoolExecutor(1) as pool:  # Playwright may have this thread's event loop.
        pool.submit(asyncio.run, installing).result()
    return target / "bin"
