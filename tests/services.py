"""Real servers in temporary homes."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from lachesis_web.home import Home
from lachesis_web.launcher import postgres, processes, programs, stores
from lachesis_web.launcher.supervision import supervising

LACHESIS = [str(Path(sys.executable).with_name("lachesis"))]
SIGN_IN_LINK = re.compile(r"(http://127\.0\.0\.1:\d+)/\S+(?=\n)")


@contextmanager
def running_services(home_dir):
    """Runs a private PostGIS and Redis, and yields the environment variables that name them."""
    home = Home(Path(home_dir).resolve())
    programs.install()
    postgres.prepare(home)
    services = [stores.database(home), stores.broker()]
    try:
        with supervising(home, services) as supervisor:
            stores.start(home, supervisor, services)
            yield {
                "LACHESIS_HOME": str(home.path),
                "DATABASE_URL": home.private_database_url,
                "REDIS_URL": home.private_redis_url,
            }
    finally:
        processes.end_all(home)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One `lachesis up` for every test that wants a running product."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running.start("--port", str(free_port()))
    shutil.rmtree(running.home.database)  # pytest keeps the rest, logs included, for a while


class Server:
    """A real `lachesis up`, as its user sees it."""

    def __init__(self, home_dir, **variables):
        self.home = Home(Path(home_dir).resolve())
        others = {"DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE"}
        self.env = {name: value for name, value in os.environ.items() if name not in others}
        self.env |= {"LACHESIS_HOME": str(home_dir), "LACHESIS_WORKERS": "2", **variables}
        self.process = self.cookies = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.stop()
            processes.end_all(self.home)

    def start(self, *options):
        with tempfile.NamedTemporaryFile() as output:
            self.process = subprocess.Popen(
                [*LACHESIS, "up", *options], env=self.env, stdout=output, stderr=output
            )

            def printed_link():
                has_exited = self.process.poll() is not None
                self.output = Path(output.name).read_text()
                assert not has_exited, f"`lachesis up` exited:\n{self.output}"
                return SIGN_IN_LINK.search(self.output)

            self.sign_in_link, self.url = wait_for(printed_link, patience_s=600).group(0, 1)
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(90)

    def command(self, *arguments):
        """Runs `lachesis` as in another terminal."""
        return subprocess.run(
            [*LACHESIS, *arguments], env=self.env, capture_output=True, text=True, timeout=120
        )

    def token(self, user):
        result = self.command("token", user, "--create")
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def sign_in(self, page):
        """Opens the home page as admin. A link takes a second to make, so its session is kept."""
        if self.cookies:
            page.context.add_cookies(self.cookies)
            page.goto(self.url)
            return
        path = subprocess.check_output(
            processes.python_module("django", "welcome"),
            env=self.env | {"DJANGO_SETTINGS_MODULE": "lachesis_web.settings"},
            text=True,
        )
        page.goto(self.url + path.strip())
        self.cookies = page.context.cookies()

    def worker_pids(self):
        """The processes that run jobs, without the parent that hands them out."""
        return [child.pid for child in self.main_process("worker").children()]

    def main_process(self, word):
        """The oldest of the server's processes that has this word on its command line."""
        for process in processes.serving(self.home):
            with suppress(psutil.NoSuchProcess):
                if word in (Path(argument).name for argument in process.cmdline()):
                    return process
        return None


def listening_addresses(home):
    addresses = set()
    for process in processes.serving(home):
        with suppress(psutil.NoSuchProcess):
            connections = process.net_connections("inet")
            addresses |= {each.laddr for each in connections if each.status == psutil.CONN_LISTEN}
    return addresses


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_for(condition, patience_s=60):
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still waiting after {patience_s} s"
        time.sleep(0.05)
    return result
