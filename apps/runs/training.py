"""Watches over a step that trains: shows its losses, and keeps checkpoints to resume from."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.files.base import ContentFile
from django.db import transaction

from apps.jobs.outages import OUTAGES
from apps.runs.models import Checkpoint, Run
from lachesis.errors import InputError
from lachesis.learning.supervision import Loss, Supervisor, supervised
from lachesis.progress import Progress


class Outdated(InputError):
    def __init__(self) -> None:
        super().__init__("Fixes that it was learning from were removed. Run it again.")


@contextmanager
def supervising(run: Run, key: str, progress: Progress) -> Iterator[None]:
    """`key` is that of the part being made. Its checkpoints outlast a crash or a full disk."""
    run.checkpoints.exclude(key=key).delete()

    def on_loss(loss: Loss) -> None:
        # After a crash, the stretch since the checkpoint is trained again.
        run.losses = [
            each
            for each in run.losses
            if each["name"] != loss["name"] or each["epoch"] < round(loss["epoch"], 4)
        ]
        run.losses.append(
            {key: round(each, 4) if isinstance(each, float) else each for key, each in loss.items()}
        )
        Run.objects.filter(pk=run.pk).update(losses=run.losses)

    try:
        with supervised(Supervisor(progress, on_loss, _Checkpoints(run, key))):
            yield
    except (*OUTAGES, OSError):
        raise
    except Exception:
        run.checkpoints.all().delete()
        raise
    run.checkpoints.all().delete()


class _Checkpoints:
    def __init__(self, run: Run, key: str) -> None:
        self.run, self.key = run, key

    def load(self, number: int) -> bytes | None:
        if not (checkpoint := self.run.checkpoints.filter(number=number).first()):
            return None
        with checkpoint.file.open("rb") as file:
            return file.read()

    @transaction.atomic
    def save(self, number: int, state: bytes) -> None:
        # Locked, so that a withdrawal either sees this checkpoint or has been seen.
        if (
            not Run.objects.select_for_update(of=["self"])
            .filter(pk=self.run.pk, expired=False)
            .exists()
        ):
            raise Outdated
        self.run.checkpoints.filter(number=number).delete()
        file = ContentFile(state, "checkpoint")
        Checkpoint.objects.create(run=self.run, key=self.key, number=number, file=file)
