"""Runs services under supervisor, which restarts the ones that crash and rotates their logs."""

import configparser
import ctypes
import shlex
import signal
import socket
import subprocess
import sys
import time
import xmlrpc.client
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any

from supervisor.xmlrpc import SupervisorTransport

from lachesis_web.home import Home, SetupError
from lachesis_web.launcher.processes import marked_environment, python_module

_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Service:
    name: str
    command: list[str]  # run in the home's folder
    is_store: bool = False  # stores stop last, after the services that use them
    stop_signal: str = "TERM"
    stop_wait_s: int = 3

    @property
    def group(self) -> str:
        return "stores" if self.is_store else "application"


class Supervisor:
    def __init__(
        self, home: Home, services: Sequence[Service], process: subprocess.Popen[bytes]
    ) -> None:
        self._home = home
        self._groups = {service.name: service.group for service in services}
        self._process = process

    def start(self, name: str) -> None:
        self._call("startProcess", f"{self._groups[name]}:{name}", False)

    def wait_until(self, is_ready: Callable[[], bool], name: str, patience_s: float = 300) -> None:
        """Waits for the named service, but gives up as soon as any service fails to start."""
        deadline = time.monotonic() + patience_s
        while not is_ready():
            self._refuse_states("BACKOFF", "FATAL", complaint="could not start")
            if time.monotonic() > deadline:
                raise failure(self._home, name, f"was not ready after {patience_s:.0f} seconds")
            time.sleep(0.03)

    def watch(self) -> None:
        """Blocks for as long as every service runs or can be restarted."""
        while True:
            self._refuse_states("FATAL", complaint="keeps crashing")
            time.sleep(1)

    def stop(self) -> None:
        self._process.terminate()
        while self._process.poll() is None:
            # Left alone, supervisor takes one step a second. Each request makes it take another.
            with suppress(OSError, HTTPException, xmlrpc.client.Error):
                self._call("getState")
            time.sleep(0.03)

    def _refuse_states(self, *states: str, complaint: str) -> None:
        if self._process.poll() is not None:
            raise failure(self._home, "supervisor", "stopped")
        with suppress(OSError, HTTPException, xmlrpc.client.Error):  # it is starting or stopping
            for service in self._call("getAllProcessInfo"):
                if service["statename"] in states:
                    raise failure(self._home, service["name"], complaint)

    def _call(self, method: str, *arguments: object) -> Any:
        transport = SupervisorTransport(serverurl=f"unix://{self._home.socket('supervisor')}")
        with xmlrpc.client.ServerProxy("http://localhost", transport) as proxy:
            return getattr(proxy.supervisor, method)(*arguments)


@contextmanager
def supervising(home: Home, services: Sequence[Service]) -> Iterator[Supervisor]:
    """Yields a supervisor that knows the services and has started none."""
    _write_configuration(home, services)
    with log_of(home, "supervisor").open("ab") as log:
        process = subprocess.Popen(
            python_module(f"{__package__}.supervisord", "--configuration=run/supervisor.conf"),
            cwd=home.path,
            env=marked_environment(home),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            umask=0o077,
            start_new_session=True,  # Ctrl-C goes to the launcher, which stops things in order
            preexec_fn=_stop_with_parent,
        )
    supervisor = Supervisor(home, services, process)
    try:
        supervisor.wait_until(lambda: is_listening(home.socket("supervisor")), "supervisor")
        yield supervisor
    finally:
        supervisor.stop()


def is_listening(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


def log_of(home: Home, name: str) -> Path:
    return home.logs / f"{name}.log"


def failure(home: Home, name: str, complaint: str) -> SetupError:
    log = log_of(home, name)
    last_lines = log.read_text(errors="replace").strip().splitlines()[-12:]
    quoted = "".join(f"\n  {line}" for line in last_lines)
    return SetupError(f"The {name} process {complaint}. The end of {log}:{quoted}")


def _stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _write_configuration(home: Home, services: Sequence[Service]) -> None:
    sections: dict[str, dict[str, Any]] = {
        "supervisord": {
            "nodaemon": True,
            "silent": True,
            "nocleanup": True,
            "logfile": "logs/supervisor.log",
            "pidfile": "run/supervisor.pid",
        },
        "unix_http_server": {"file": home.socket("supervisor")},
        "rpcinterface:supervisor": {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        },
    }
    for priority, group in enumerate(["stores", "application"]):
        if names := [service.name for service in services if service.group == group]:
            sections[f"group:{group}"] = {"programs": ",".join(names), "priority": priority}
    for service in services:
        sections[f"program:{service.name}"] = {
            "command": shlex.join(service.command).replace("%", "%%"),
            "autostart": False,
            "autorestart": True,
            "startsecs": 10,  # an earlier exit is a failed start, and is retried ever more slowly
            "startretries": 10,
            "stopsignal": service.stop_signal,
            "stopwaitsecs": service.stop_wait_s,
            "killasgroup": True,
            "redirect_stderr": True,
            "stdout_logfile": f"logs/{service.name}.log",
            "stdout_logfile_maxbytes": "10MB",
            "stdout_logfile_backups": 2,
        }
    configuration = configparser.ConfigParser(interpolation=None)
    configuration.read_dict(sections)
    with (home.run / "supervisor.conf").open("w") as file:
        configuration.write(file)
