"""Lachesis outside its checkout."""

import os
import secrets
import shutil
import site
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from tests.rest_client import RestClient
from tests.samples import as_csv, commute
from tests.services import Server, free_port

ROOT = Path(__file__).parents[2]


def test_the_wheel_serves_pages_and_runs_a_job(tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = (tmp_path / "venv").glob("lib/*/site-packages")
    zipfile.ZipFile(wheel).extractall(packages)
    # Compiled kernels are borrowed too, which numba accepts as their sources are the same.
    for kernel in (ROOT / "lachesis").rglob("*.nb?"):
        (installed := packages / kernel.relative_to(ROOT)).parent.mkdir(exist_ok=True)
        shutil.copy(kernel, installed)
    # The libraries are borrowed. A folder named this way has its own .pth files ignored, so the
    # checkout is out of reach.
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    command = [tmp_path / "venv/bin/python", "-P", "-c", "import lachesis_web.cli as c; c.main()"]
    monkeypatch.setattr("tests.services.LACHESIS", command)

    with Server(
        tmp_path / "home", PYTHONPATH="", LACHESIS_ANALYSES="", LACHESIS_WORKERS="1"
    ) as own:
        own.start("--port", str(free_port()))
        rest = RestClient(own, "admin")
        rest.send(as_csv(commute().gather_every(2)))
        assert rest.call("GET", rest.ended(rest.run("stays"))["outputs"]["stays"])["count"] == 5

        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor
        )
        browser.open(own.sign_in_link)
        assert b'id="map"' in browser.open(own.url + rest.project["page"]).read()
        for file in (ROOT / "static").rglob("*.js"):
            served = browser.open(f"{own.url}/{file.relative_to(ROOT)}").read()
            assert served == file.read_bytes()


def test_behind_a_proxy_it_passes_the_deployment_check():
    settings = {
        "LACHESIS_URL": "https://tracks.example.org",
        "LACHESIS_SECRET_KEY": secrets.token_hex(32),
    }
    checked = subprocess.run(
        [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level=WARNING"],
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stderr
