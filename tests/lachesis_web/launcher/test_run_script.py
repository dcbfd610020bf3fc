"""`./run`, in a checkout of a tiny project that installs without a network."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PYPROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """
from zipfile import ZipFile

FILES = {
    "echo.py": "import os, sys\\ndef main(): print(os.getcwd(), sys.argv[1:])",
    "echo-1.dist-info/METADATA": "Metadata-Version: 2.1\\nName: echo\\nVersion: 1",
    "echo-1.dist-info/WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true",
    "echo-1.dist-info/entry_points.txt": "[console_scripts]\\nlachesis = echo:main",
    "echo-1.dist-info/RECORD": "",
}

def build_editable(folder, *_, **__):
    with ZipFile(f"{folder}/echo-1-py3-none-any.whl", "w") as wheel:
        for name, text in FILES.items():
            wheel.writestr(name, text)
    return "echo-1-py3-none-any.whl"
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run") / "my clone"
    (folder / ".venv" / "bin").mkdir(parents=True)  # half made
    shutil.copy(Path(__file__).parents[3] / "run", folder)
    (folder / "pyproject.toml").write_text(PYPROJECT)
    (folder / "backend.py").write_text(BACKEND)
    (folder / "requirements.txt").touch()
    (folder / "lachesis").mkdir()
    assert run(folder).stdout == f"{folder.parent} ['up']\n"
    return folder


def run(checkout, *arguments):
    python = Path(sys.executable).resolve()
    variables = {"PIP_NO_INDEX": "1", "LACHESIS_PYTHON": str(python)}
    return subprocess.run(
        [checkout / "run", *arguments],
        cwd=checkout.parent,
        env=os.environ | variables,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    ("typed", "passed"),
    [
        (["--port", "9"], ["up", "--port", "9"]),
        (["inspect", "my tracks.csv"], ["inspect", "my tracks.csv"]),
        (["--help"], ["--help"]),
    ],
)
def test_arguments_reach_lachesis_in_the_callers_folder(checkout, typed, passed):
    result = run(checkout, *typed)
    assert (result.stdout, result.stderr) == (f"{checkout.parent} {passed}\n", "")


def test_changed_requirements_are_installed_and_a_failure_heals(checkout):
    (checkout / "requirements.txt").write_text("./missing.whl")
    failed = run(checkout)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "Could not install the Python packages" in failed.stderr

    (checkout / "requirements.txt").write_text("")
    assert run(checkout).stdout == f"{checkout.parent} ['up']\n"


def test_a_changed_kernel_has_those_that_may_call_it_compiled_again(checkout):
    (compiled := checkout / "lachesis" / "caller.scan-1.py311.nbi").touch()
    (checkout / "lachesis" / "plain.py").write_text("import polars")
    assert (run(checkout).stderr, compiled.exists()) == ("", True)
    (checkout / "lachesis" / "called.py").write_text("import numba")
    assert ("Compiling" in run(checkout).stderr, compiled.exists()) == (True, False)
