"""Stores files in the home, and has each on the disk before anyone is told that it is stored."""

import os
from pathlib import Path

from django.core.files.base import File
from django.core.files.storage import FileSystemStorage


class DurableStorage(FileSystemStorage):
    def _save(self, name: str, content: File) -> str:
        try:
            name = super()._save(name, content)  # type: ignore[misc]
        except OSError:
            Path(self.path(name)).unlink(missing_ok=True)  # half a file, on a disk that is full
            raise
        path = Path(self.path(name))
        # Its folders too, which may be new.
        for each in [path, *path.parents[: len(Path(name).parts)]]:
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name
