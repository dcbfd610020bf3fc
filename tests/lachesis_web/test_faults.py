"""Kills each part of a real server, and fills its disk, while it imports, analyses and trains."""

import subprocess
import time
from contextlib import contextmanager, suppress
from copy import copy
from http.client import HTTPException

import polars as pl
import psutil
import pytest
from polars.testing import assert_frame_equal

import lachesis
from tests.interrupting import caught_writing, query
from tests.rest_client import Refused, RestClient
from tests.samples import as_csv, commute
from tests.services import Server, free_port, wait_for

FIXES = pl.concat([commute("a", days=3), commute("b", days=3, north=0.2)])
EPOCHS = 50
# A word on the command line of each one's main process.
VICTIMS = {
    "workers": ["--queues=project", "--queues=training"],
    "redis": ["redis-server"],
    "postgresql": ["postgres"],
    "web": ["gunicorn"],
}


@pytest.fixture(scope="module")
def small_disk(tmp_path_factory):
    """A folder, and whether it is a file system of its own. Mounting one takes root."""
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=400m,mode=700", "tmpfs", folder]
    mounted = subprocess.run(mount, capture_output=True).returncode == 0
    yield folder, mounted
    if mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def victim(small_disk):
    with Server(small_disk[0]) as server:
        server.start("--port", str(free_port()))
        server.rest = RestClient(server, "program")
        yield server


@contextmanager
def at_work(server, before_checking=lambda: None):
    """Inside, an import, an analysis and a training are each halfway. After, each must be right."""
    importer, analyser, trainer = clients = [copy(server.rest) for _ in range(3)]
    for client in clients:
        client.start_project()
    for client, upload in [(each, each.send(as_csv(FIXES))) for each in (analyser, trainer)]:
        client.ended(upload)
    with caught_writing(server.home, "runs_checkpoint") as caught:
        training = trainer.run("toy", toy_epochs=EPOCHS)
        caught()
        with caught_writing(server.home, "tracks_chunk", "places_stay") as caught_too:
            upload, run = importer.send(as_csv(FIXES)), analyser.run("stays")
            caught_too(2)
            yield
    before_checking()
    upload, run, training = (finished(server.rest, job) for job in (upload, run, training))

    assert upload["report"]["new"] == FIXES.height
    fixes = "SELECT count(*) FROM tracks_fix WHERE project_id = %s"
    assert query(server.home, fixes, importer.project["id"]) == [(FIXES.height,)]

    expected = lachesis.analyze("stays", FIXES)["stays"]
    assert_frame_equal(analyser.table(run["outputs"]["stays"], expected.schema), expected)
    stays = """SELECT count(*) FROM places_stay JOIN tracks_subject AS subject
        ON subject.id = subject_id WHERE project_id = %s"""
    assert query(server.home, stays, analyser.project["id"]) == [(expected.height,)]

    expected = lachesis.analyze("toy", FIXES, toy_epochs=EPOCHS)["learned"]
    assert_frame_equal(trainer.table(training["outputs"]["learned"], expected.schema), expected)
    assert not query(server.home, "SELECT FROM runs_checkpoint")


def finished(rest, job):
    """How a job ends. One that failed for want of room is tried again, as its message asks."""

    def ended():
        with suppress(OSError, HTTPException, Refused):  # while the server recovers
            now = rest.call("GET", job["url"])
            if now["state"] == "failed" and "disk" in now["error"]:
                rest.call("POST", job["url"] + "retry/", {})
            elif now["state"] not in ("queued", "running"):
                return now
        return None

    job = wait_for(ended, 300)
    assert job["state"] == "done", job["error"]
    return job


@pytest.mark.parametrize("name", VICTIMS)
def test_a_kill_loses_nothing_doubles_nothing_and_hangs_nothing(victim, name):
    with at_work(victim):
        mains = [victim.main_process(word) for word in VICTIMS[name]]
        for process in [*mains, *(child for main in mains for child in main.children())]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


def test_a_full_disk_refuses_new_files_and_loses_none_that_it_took(victim, small_disk):
    folder, mounted = small_disk
    if not mounted:
        pytest.skip("This user may not mount a small disk to fill.")
    filler = folder / "filler"

    def make_room():
        time.sleep(3)  # for the jobs, now let go, to run into it
        filler.unlink()

    with at_work(victim, make_room):
        with suppress(OSError), filler.open("wb", buffering=0) as file:
            while True:
                file.write(bytes(1 << 20))
        with pytest.raises(Refused, match="disk"):
            victim.rest.send(as_csv(FIXES))
    assert not victim.rest.call("GET", victim.rest.root + "uploads/")["count"]
    assert not list(victim.home.files.glob(f"{victim.rest.project['id']}/*/*"))


def test_an_analysis_in_one_file_runs_as_a_job(victim):
    rest = copy(victim.rest)
    rest.start_project()
    rest.send(as_csv(FIXES))
    url = rest.ended(rest.run("northmost", how_many=2))["outputs"]["northmost"]
    assert rest.call("GET", url + "?format=geojson").count(b'"Point"') == 4
