"""The private PostgreSQL: its folder, its account and its settings.

Run as a module, this becomes one of PostgreSQL's programs, under the right account.
"""

import os
import pwd
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from lachesis_web.home import Home, SetupError
from lachesis_web.launcher import programs
from lachesis_web.launcher.processes import MARK, marked_environment, python_module

# PostgreSQL refuses to run as root. Any shared account, such as nobody, could read the tracks.
ACCOUNT = "lachesis-db"

_INITDB_OPTIONS = [
    "--username=lachesis",
    "--auth-local=trust",  # the socket lies in a folder that no other user can enter
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",  # indexes then outlive upgrades of the C library
    "--builtin-locale=C.UTF-8",
]


def prepare(home: Home) -> None:
    """Leaves a database folder that is ready to start. Nothing may be serving the home."""
    if not home.database.exists():
        _create(home)
    _hand_over(home.database)  # a restored backup may have another owner and mode
    # After a power cut these may name a process id that something else now has.
    for lock in ("postmaster.pid", f"{home.database_socket.name}.lock"):
        (home.database / lock).unlink(missing_ok=True)


def server_command(home: Home) -> list[str]:
    memory_mb = psutil.virtual_memory().total >> 20
    settings = {
        "listen_addresses": "",
        "unix_socket_directories": ".",
        "unix_socket_permissions": "0700",
        "max_connections": 100 + 3 * (os.cpu_count() or 1),
        "shared_buffers": f"{min(max(memory_mb // 16, 128), 1024)}MB",
        "work_mem": "32MB",
        "maintenance_work_mem": "256MB",
        "default_toast_compression": "lz4",
        "wal_compression": "lz4",
        "wal_buffers": "32MB",
        "max_wal_size": "4GB",
        "checkpoint_timeout": "15min",
        "random_page_cost": 1.1,
        "jit": "off",  # PostGIS's cost estimates set it off for queries that take milliseconds
        "timezone": "UTC",
        "log_min_error_statement": "panic",  # statements hold positions
    }
    options = [f"--{name}={value}" for name, value in settings.items()]
    return _command(home.database.name, "postgres", *options)


def is_ready(home: Home) -> bool:
    # As pg_ctl does: the eighth line of this file is the server's state.
    with suppress(FileNotFoundError, IndexError):
        return (home.database / "postmaster.pid").read_bytes().splitlines()[7].strip() == b"ready"
    return False


def _create(home: Home) -> None:
    draft = home.run / "new-database"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    _hand_over(draft)
    for command, script in [
        (_command(str(draft), "initdb", *_INITDB_OPTIONS), ""),
        (
            _command(str(draft), "postgres", "--single", "--exit_on_error=on", "postgres"),
            "CREATE DATABASE lachesis\n",
        ),
    ]:
        result = subprocess.run(
            command, input=script, env=marked_environment(home), capture_output=True, text=True
        )
        if result.returncode:
            raise SetupError(f"Could not create the database:\n{result.stderr.strip()}")
    draft.rename(home.database)


def _hand_over(folder: Path) -> None:
    folder.chmod(0o700)
    if os.geteuid() != 0:
        return
    account = _account()
    if folder.stat().st_uid != account.pw_uid:
        for path in [*folder.rglob("*"), folder.resolve()]:
            os.lchown(path, account.pw_uid, account.pw_gid)


def _account() -> pwd.struct_passwd:
    with suppress(KeyError):
        return pwd.getpwnam(ACCOUNT)
    options = ["--system", "--user-group", "--home-dir=/nonexistent", "--shell=/bin/false"]
    with suppress(FileNotFoundError):
        subprocess.run(["/usr/sbin/useradd", *options, ACCOUNT], capture_output=True)
    try:
        return pwd.getpwnam(ACCOUNT)
    except KeyError:
        raise SetupError(
            f"PostgreSQL will not run as root, and the account {ACCOUNT} could not be added for "
            "it. Add that account, or run Lachesis as an ordinary user."
        ) from None


def _command(folder: str, program: str, *arguments: str) -> list[str]:
    return python_module(__name__, folder, programs.path_of(program), *arguments)


def _become(folder: str, executable: str, *arguments: str) -> None:
    os.chdir(folder)
    environment = {MARK: os.environ[MARK], "PGDATA": str(Path.cwd())}
    if os.geteuid() == 0:
        account = _account()
        os.setgroups([])
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)
        # This path does not pass through the folders above, so they can stay closed.
        environment["PGDATA"] = "/proc/self/cwd"
    try:
        os.execve(executable, [executable, *arguments], environment)
    except OSError as error:
        sys.exit(
            f"Cannot run {executable}: {error.strerror}. "
            "Set LACHESIS_PROGRAMS to a folder whose programs every account may run."
        )


if __name__ == "__main__":
    _become(*sys.argv[1:])
