"""Real files, for the tests that have them."""

import os
from pathlib import Path

import pytest


def real_file(name):
    folder = os.environ.get("LACHESIS_TEST_DATA")
    if not folder:
        pytest.skip("LACHESIS_TEST_DATA does not name a folder of real tracks")
    return Path(folder) / name
