"""Which file holds a subject's fixes. It loads at start-up, so it imports no science."""

from uuid import UUID

# Subjects are spread over this many files of fixes. A change to one subject rewrites one file.
SHARDS = 16


def shard_of(subject: UUID) -> int:
    return subject.int % SHARDS
