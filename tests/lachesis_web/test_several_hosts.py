"""The container's entry points, each with a home of its own, sharing only servers and a bucket."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import boto3
import numpy as np
import polars as pl
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from polars.testing import assert_frame_equal

import lachesis
from lachesis_web.home import Home
from lachesis_web.launcher.application import is_healthy
from tests.interrupting import caught_writing
from tests.programs import folder_with
from tests.rest_client import RestClient
from tests.samples import START
from tests.services import LACHESIS, free_port, running_services, wait_for

CELERY_WORKER = [sys.executable, Path(__file__).parents[2] / "celery_worker.py", "--concurrency=1"]
KEYS = {
    "AWS_ACCESS_KEY_ID": "tests",
    "AWS_SECRET_ACCESS_KEY": "tests",
    "AWS_DEFAULT_REGION": "none",
}


@contextmanager
def running(command, log, **options):
    with log.open("w") as output:
        process = subprocess.Popen(
            command, stdout=output, stderr=output, start_new_session=True, **options
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture
def bucket(tmp_path):
    """On SeaweedFS."""
    ports = {
        f"{part}.port{kind}": free_port()
        for part in ("master", "volume", "filer", "s3")
        for kind in ("", ".grpc")
    }
    options = ports | {
        "dir": ".",
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.peers": "none",
    }
    options |= {"master.telemetry": "false", "s3.port.iceberg": 0, "s3": "true"}
    options |= {"volume.max": 20, "master.volumeSizeLimitMB": 64, "volume.minFreeSpace": 0}
    options |= {"filer.localSocket": "filer.sock", "s3.localSocket": "s3.sock"}
    command = [folder_with("seaweedfs") / "weed", "server"]
    command += [f"-{name}={value}" for name, value in options.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    (folder := tmp_path / "s3").mkdir()
    with running(command, tmp_path / "s3.log", cwd=folder, env=KEYS):
        session = boto3.Session("tests", "tests", region_name="none")
        once = Config(retries={"total_max_attempts": 1})
        made = session.resource("s3", endpoint_url=endpoint, config=once).Bucket("tracks")

        def created():
            with suppress(BotoCoreError, ClientError):
                return made.create()

        wait_for(created, 120)
        made.variables = KEYS | {"AWS_ENDPOINT_URL": endpoint, "LACHESIS_S3_BUCKET": made.name}
        yield made


def many_fixes():
    """Three subjects, each too large to share a batch. They rest, then move, by turns."""
    second = np.arange(520_000)
    east = np.cumsum(second // 4_000 % 2) * 1e-5
    time = pl.lit(START) + pl.duration(seconds=pl.Series(second))
    return pl.concat(
        pl.select(subject=pl.lit(name), time=time, lon=east + second % 7 * 1e-6, lat=40.0 + turn)
        for turn, name in enumerate("abc")
    )


def test_a_fanned_out_run_is_finished_though_a_worker_is_killed(bucket, tmp_path):
    with ExitStack() as stack:
        shared = stack.enter_context(running_services(tmp_path / "stores"))
        shared |= bucket.variables | {"LACHESIS_SECRET_KEY": "for tests", "LACHESIS_WORKERS": "1"}

        def on_host(name):
            return os.environ | shared | {"LACHESIS_HOME": str(tmp_path / name)}

        def start(name, *command):
            return stack.enter_context(
                running(command, tmp_path / f"{name}.log", env=on_host(name))
            )

        def command(*arguments):
            return subprocess.check_output([*LACHESIS, *arguments], env=on_host("web"), text=True)

        command("migrate")
        start("web", *LACHESIS, "serve", "web", "--port", str(port := free_port()))
        start("scheduler", *LACHESIS, "serve", "scheduler")
        first = start("first", *LACHESIS, "serve", "worker")
        site = SimpleNamespace(
            url=f"http://127.0.0.1:{port}",
            token=lambda user: command("token", user, "--create").strip(),
        )
        wait_for(lambda: is_healthy(port), 300)
        rest, fixes, file = RestClient(site, "program"), many_fixes(), BytesIO()
        fixes.write_parquet(file)
        assert rest.ended(rest.send(file.getvalue(), "t.parquet"))["report"]["new"] == fixes.height
        assert [each.size for each in bucket.objects.all()] == [file.tell()]

        with caught_writing(Home(tmp_path / "stores"), "places_stay") as caught:
            run = rest.run("stays")
            caught(1)
            start("second", *CELERY_WORKER)
            caught(2)
            os.killpg(first.pid, signal.SIGKILL)
        run, expected = rest.ended(run), lachesis.analyze("stays", fixes)["stays"]
        assert run["reused_parts"] > 0  # the second worker's, from before it took the run over
        assert_frame_equal(rest.table(run["outputs"]["stays"], expected.schema), expected)

        command("backup", tmp_path / "backup.zip")
        assert (tmp_path / "backup.zip").stat().st_size > file.tell()
        rest.call("DELETE", rest.root)
        assert not list(bucket.objects.all())
    kept = [*tmp_path.glob("*/files/**/*"), *tmp_path.glob("*/cache/**/*")]
    assert not kept
