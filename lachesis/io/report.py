"""The account of a reading: every row is a fix or a sample, or is skipped for a reason."""

from collections import Counter
from datetime import datetime

from pydantic import BaseModel

MAX_LISTED = 100
LOOKALIKES = "look alike, but are read as two subjects."

# In the order in which they are checked. Each completes "The row ...".
REASONS = {
    "malformed": "is not laid out like the others",
    "not_gps": "is not a GPS fix",
    "no_position": "has no position",
    "zero_position": "is a failed fix at 0, 0",
    "failed_fix": "is marked as a failed fix",
    "bad_position": "has a position that cannot be read or is not on Earth",
    "no_time": "has no time",
    "bad_time": "has a date or time that cannot be read",
    "nonexistent_time": "has a local time that the clocks skipped",
    "ambiguous_time": "has a local time that the clocks showed twice",
    "bad_sample": "has a sample that cannot be read",
    "no_sample": "has no acceleration",
}
UNREADABLE = ("malformed", "bad_position", "bad_time", "bad_sample")
LOST = (*UNREADABLE, "nonexistent_time", "ambiguous_time")


class Counts(BaseModel, defer_build=True):
    """`fixes` have a usable time and position, and include duplicates. So do `samples`.

    A row of a sensor recording may be both.
    """

    rows: int = 0
    fixes: int = 0
    samples: int = 0
    skipped: dict[str, int] = {}
    first: datetime | None = None
    last: datetime | None = None

    @property
    def kept(self) -> int:
        return self.rows - sum(self.skipped.values())

    def add(self, other: "Counts") -> None:
        self.rows += other.rows
        self.fixes += other.fixes
        self.samples += other.samples
        self.skipped = dict(Counter(self.skipped) + Counter(other.skipped))
        self.first = min(filter(None, (self.first, other.first)), default=None)
        self.last = max(filter(None, (self.last, other.last)), default=None)


class FileReport(Counts):
    name: str
    format: str
    columns: dict[str, str] = {}
    timezone: str | None = None
    crs: str | None = None
    date_order: str | None = None
    # The name that its fixes took, if no column gave them one.
    named_after_file: str | None = None


class Report(Counts):
    """`files` lists the first of the `file_count` files read."""

    notes: list[str] = []
    files: list[FileReport] = []
    file_count: int = 0

    def add_file(self, file: FileReport) -> None:
        self.add(file)
        self.file_count += 1
        if len(self.files) < MAX_LISTED:
            self.files.append(file)

    def note(self, sentence: str) -> None:
        if len(self.notes) < MAX_LISTED and sentence not in self.notes:
            self.notes.append(sentence)
