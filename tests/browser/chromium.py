"""Finds a Chromium that starts, installing one if need be."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache

import pytest
from playwright.sync_api import Error, sync_playwright

NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
# Chromium's own background requests never reach Playwright's routes. This stops them too.
ARGUMENTS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"]


def require_chromium():
    executable, problems = _search()
    if executable:
        return executable
    reason = (
        f"The browser tests need Chromium, and none could be had ({'; '.join(problems)}). "
        "Install it, or name it in LACHESIS_CHROMIUM."
    )
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@cache
def _search():
    problems = []
    with sync_playwright() as playwright:
        for executable in _candidates(playwright.chromium.executable_path, problems):
            try:
                playwright.chromium.launch(executable_path=executable, args=ARGUMENTS).close()
                return executable, problems
            except Error:
                problems.append(f"{executable} does not start")
    return None, problems


def _candidates(playwrights_own, problems):
    if named := os.environ.get("LACHESIS_CHROMIUM"):
        yield shutil.which(named) or named
        return
    yield from filter(None, map(shutil.which, [*NAMES, playwrights_own]))
    # apt comes first because it also brings the system libraries that any Chromium needs.
    if os.geteuid() == 0 and shutil.which("apt-get"):
        _succeeds("apt-get", "update")
        if _succeeds("apt-get", "install", "--yes", "--no-install-recommends", "chromium"):
            yield from filter(None, [shutil.which("chromium")])
        else:
            problems.append("apt could not install it")
    if _succeeds(sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"):
        yield playwrights_own
    else:
        problems.append("Playwright could not download it")


def _succeeds(*command):
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    with suppress(subprocess.TimeoutExpired):
        result = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=600
        )
        return result.returncode == 0
    return False
