import http.client
import signal
import socket
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from lachesis_web.launcher import application, processes
from tests.services import (
    LACHESIS,
    SIGN_IN_LINK,
    Server,
    free_port,
    listening_addresses,
    running_services,
    wait_for,
)


def status(url, token=None):
    address = urlsplit(url)
    with closing(http.client.HTTPConnection(address.netloc, timeout=60)) as connection:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request("GET", address.path, headers=headers)
        return connection.getresponse().status


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    """A server in a home that is too long for a socket, oddly named, and below a closed folder."""
    home = tmp_path_factory.mktemp("up") / ("Zoë's tracks ; 100%(real)s, " + "x" * 100)
    with Server(home) as server:
        yield server.start()


def test_the_printed_link_signs_in_and_stays_out_of_the_logs(launched):
    assert status(f"{launched.url}/healthz") == 200
    assert status(launched.sign_in_link) == 302
    status(launched.sign_in_link)
    secret = urlsplit(launched.sign_in_link).path
    assert not [log for log in launched.home.logs.iterdir() if secret in log.read_text()]


def test_only_the_web_server_listens_and_only_on_loopback(launched):
    assert listening_addresses(launched.home) == {("127.0.0.1", urlsplit(launched.url).port)}
    assert len(launched.worker_pids()) == 2


@pytest.mark.parametrize("role", ["scheduler", "watcher"])
def test_a_process_with_no_port_shows_its_health_check_a_pulse(launched, role):
    pulse = wait_for(lambda: next(launched.home.run.glob(f"{role}.pulse"), None))
    assert (
        f"/data/run/{pulse.name} "
        in (Path(__file__).parents[3] / "docker/compose.yaml").read_text()
    )


def test_a_second_launch_points_to_the_first(launched):
    second = launched.command("up")
    assert second.returncode == 1
    assert "already running" in second.stderr
    link = SIGN_IN_LINK.search(second.stderr)
    assert link[1] == launched.url
    assert status(link[0]) == 302


def test_crashed_services_come_back(launched):
    words = ["postgres", "redis-server", "worker", "gunicorn", "beat"]
    crashed = [wait_for(lambda word=word: launched.main_process(word)) for word in words]
    for process in crashed:
        process.kill()
    for word in words:
        wait_for(lambda word=word: launched.main_process(word) not in [None, *crashed])
    wait_for(lambda: application.is_healthy(urlsplit(launched.url).port))


def test_data_survives_a_killed_launcher_and_a_clean_stop(launched):
    token = launched.token("ann")
    port = str(urlsplit(launched.url).port)
    supervisor = launched.main_process("lachesis_web.launcher.supervisord")
    supervisor.suspend()  # or it would notice, and stop everything by itself
    launched.process.kill()
    launched.process.wait()
    leftovers = set(processes.serving(launched.home))

    launched.start("--port", port)
    assert "left by an earlier launch" in launched.output
    assert not leftovers & set(processes.serving(launched.home))
    assert status(f"{launched.url}/api/v1/projects/", token) == 200

    launched.process.send_signal(signal.SIGINT)
    assert launched.process.wait(90) == 0
    assert not processes.serving(launched.home)
    assert "database system is shut down" in (launched.home.logs / "database.log").read_text()[-99:]

    launched.start("--port", port)
    assert status(f"{launched.url}/api/v1/projects/", token) == 200


def test_named_stores_are_used_and_left_running(tmp_path):
    with running_services(tmp_path / "stores") as named:
        urls = {name: named[name] for name in ("DATABASE_URL", "REDIS_URL")}
        with Server(tmp_path / "home", **urls) as server:
            server.start("--port", str(free_port()))
            assert not server.home.database.exists()
            assert server.main_process("redis-server") is None
            assert server.stop() == 0
            assert server.token("ann")


def test_a_taken_port_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = Server(tmp_path).command("up", "--port", str(port))
    assert result.returncode == 1
    assert f"Cannot use port {port}" in result.stderr


def test_with_no_port_named_a_taken_one_is_passed_over(monkeypatch):
    monkeypatch.setattr(application, "USUAL_PORTS", [free_port(), free_port(), free_port()])
    with application.reserve_port(None) as first, application.reserve_port(None) as second:
        assert first.getsockname() != second.getsockname()


def test_stopping_halfway_through_the_start_leaves_nothing_running(tmp_path):
    server = Server(tmp_path)
    with server:
        server.process = subprocess.Popen([*LACHESIS, "up"], env=server.env)
        wait_for(lambda: server.main_process("worker"))
        assert server.stop() == 0
        assert not processes.serving(server.home)


def test_a_service_that_cannot_start_is_quoted(tmp_path):
    server = Server(tmp_path, GUNICORN_CMD_ARGS="--no-such-option")
    result = server.command("up")
    assert result.returncode == 1
    assert "The web process could not start" in result.stderr
    assert "unrecognized arguments: --no-such-option" in result.stderr
    assert not processes.serving(server.home)
