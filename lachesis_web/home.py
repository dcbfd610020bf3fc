"""The folder that holds one installation's data, and the addresses of its servers."""

import hashlib
import os
import re
import secrets
import stat
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from lachesis.errors import InputError

# A socket's whole path must fit 103 bytes (107 on Linux), and go into a URL unquoted.
_FITS_A_SOCKET_URL = re.compile(r"[A-Za-z0-9_./-]{1,78}")


class SetupError(InputError):
    """Lachesis cannot run here as things stand. The message says what to change."""


@dataclass(frozen=True)
class Home:
    """Each folder is made on first use, closed to other users."""

    path: Path

    @classmethod
    def from_environment(cls) -> Self:
        if named := os.environ.get("LACHESIS_HOME"):
            return cls(Path(named).expanduser().resolve())
        if os.geteuid() == 0:
            return cls(Path("/var/lib/lachesis").resolve())
        return cls(platformdirs.user_data_path("lachesis").resolve())

    @property
    def files(self) -> Path:
        """Uploads and outputs."""
        return self._folder("files")

    @property
    def cache(self) -> Path:
        """What can be rebuilt."""
        return self._folder("cache")

    @property
    def logs(self) -> Path:
        return self._folder("logs")

    @property
    def run(self) -> Path:
        """Sockets, locks and whatever else lasts for one launch."""
        return self._folder("run")

    @property
    def database(self) -> Path:
        """The private PostgreSQL's data and socket. The launcher makes this one."""
        return self.path / "database"

    def secret_key(self) -> str:
        path = self.path / "secret_key"
        if not path.exists():
            # A link appears whole or not at all, so processes that race agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=self.run) as draft:
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        return path.read_text().strip()

    @property
    def database_url(self) -> str:
        return os.environ.get("DATABASE_URL") or self.private_database_url

    @property
    def redis_url(self) -> str:
        return os.environ.get("REDIS_URL") or self.private_redis_url

    @property
    def private_database_url(self) -> str:
        return f"postgis://lachesis@:5432/{self.database_socket.parent}/lachesis"

    @property
    def private_redis_url(self) -> str:
        return f"redis+socket://{self.socket('redis')}"

    @property
    def database_socket(self) -> Path:
        return self._short_path() / self.database.name / ".s.PGSQL.5432"

    def socket(self, name: str) -> Path:
        return self._short_path() / self.run.name / name

    def _short_path(self) -> Path:
        """This folder, or a link to it where its own path would not do for a socket."""
        if _FITS_A_SOCKET_URL.fullmatch(str(self.path)):
            return self.path
        # Not TMPDIR, which may be as long, and may differ between two terminals.
        links = Path(f"/tmp/lachesis-{os.geteuid()}")
        _make_private(links)
        link = links / hashlib.sha256(bytes(self.path)).hexdigest()[:16]
        with suppress(FileExistsError):
            link.symlink_to(self.path)
        return link

    def _folder(self, name: str) -> Path:
        try:
            # A folder that the user already had keeps its mode: it may hold other things.
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.path.stat().st_mode & stat.S_IWOTH:
                raise SetupError(
                    f"Every user can write to {self.path}. "
                    "Set LACHESIS_HOME to a folder of your own."
                )
            _make_private(self.path / name)
        except OSError as error:
            raise SetupError(
                f"Cannot keep data in {self.path}: {error.strerror}. "
                "Set LACHESIS_HOME to a folder of your own."
            ) from error
        return self.path / name


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    if {folder.lstat().st_uid, folder.stat().st_uid} != {os.geteuid()}:
        raise SetupError(f"{folder} belongs to another user. Run Lachesis as that user.")
    if folder.stat().st_mode & 0o077:
        folder.chmod(0o700)
