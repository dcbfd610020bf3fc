"""Finds the devices and subjects that names in a file stand for, and makes those that are new."""

from collections.abc import Iterable
from typing import TypeVar

from apps.projects.models import Project
from apps.tracks.models import NAME_LENGTH, Device, Series, Subject
from lachesis.errors import InputError

MAX_SERIES = 200_000

Row = TypeVar("Row", Device, Subject, Series)


class Roster:
    """Use with the project's turn held. What it makes is stored by `save`, in bulk."""

    def __init__(self, project: Project, *, simulated: bool = False) -> None:
        self.project = project
        self.simulated = simulated
        self.devices = {device.name: device for device in project.devices.all()}
        known = Series.objects.filter(device__project=project).select_related("device", "subject")
        self.all_series = {(each.device.name, each.name): each for each in known}
        # A subject answers to its name, and before that to what earlier files called it.
        subjects = project.subjects.all()
        self.subjects = {subject.name: subject for subject in subjects}
        self.subjects |= {name: subject for subject in subjects for name in subject.former_names}

    def device(self, name: str) -> Device:
        if name not in self.devices:
            self.devices[name] = Device(project=self.project, name=_checked(name))
        return self.devices[name]

    def subject(self, name: str) -> Subject:
        if name not in self.subjects:
            self.subjects[name] = Subject(
                project=self.project, name=_checked(name), simulated=self.simulated
            )
        if self.subjects[name].simulated != self.simulated:
            raise InputError(
                f"{name} would have both real and simulated fixes. Rename one of them."
            )
        return self.subjects[name]

    def known(self, names: Iterable[str]) -> dict[str, Subject | None]:
        """The subjects that people mean by the names they type, whatever the letter case."""
        any_case = {name.casefold(): subject for name, subject in self.subjects.items()}
        return {name: self.subjects.get(name) or any_case.get(name.casefold()) for name in names}

    def series(self, device: str, name: str | None) -> Series:
        key = (device, name or "")
        subject = self.subject(name) if name else None
        if key not in self.all_series:
            if len(self.all_series) >= MAX_SERIES:
                raise InputError(
                    f"A project holds at most {MAX_SERIES:,} subjects and devices. "
                    "Check that the column of their names is not a row number."
                )
            self.all_series[key] = Series(device=self.device(device), name=key[1], subject=subject)
        return self.all_series[key]

    def save(self) -> None:
        Device.objects.bulk_create(_unsaved(self.devices.values()))
        Subject.objects.bulk_create(_unsaved(self.subjects.values()))
        Series.objects.bulk_create(_unsaved(self.all_series.values()))


def _unsaved(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if row._state.adding]


def _checked(name: str) -> str:
    if len(name) > NAME_LENGTH or "\0" in name:
        raise InputError(
            f"{name[:40]!r} cannot be a name: plain text of up to {NAME_LENGTH} characters."
        )
    return name
