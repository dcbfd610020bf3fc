"""How a file that someone sends becomes a job."""

from typing import Any, ClassVar

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from rest_framework import serializers
from rest_framework.response import Response

from apps.jobs.api import Jobs
from apps.projects.conventions import TooLarge
from lachesis.errors import InputError, ParamError
from lachesis.io.limits import GB


class FileJobs(Jobs):
    """Jobs that each read one file. Their model has the fields `file` and `answers`."""

    max_bytes: ClassVar[int]
    if_too_large: ClassVar[str] = "Clip it to your area."

    def receive(self, form: type[serializers.Serializer[Any]]) -> Response:
        """Store the form's `file`, with its other fields as the answers, and queue the job."""
        # Asked of the header, so that a file that is too large is never written to disk.
        if int(self.request.META.get("CONTENT_LENGTH") or 0) > self.max_bytes:
            raise TooLarge(f"A file can be at most {self.max_bytes // GB} GB. {self.if_too_large}")
        if not self.request.content_type.startswith("multipart/") or not self.request.FILES:
            raise ParamError({"file": "Send it as multipart/form-data, as in curl -F file=@PATH."})
        if unknown := set(self.request.data) - set(form().fields):
            choices = f"There is no such field. Choose from {', '.join(form().fields)}."
            raise ParamError(dict.fromkeys(unknown, choices))
        if len(self.request.FILES.getlist("file")) > 1:
            raise InputError("Send one file at a time, or several in a zip.")
        answers = self.valid(form)
        file = answers.pop("file")
        with transaction.atomic():
            job = self.get_queryset().create(
                project=self.project, author=self.user, **self.job_fields(file, answers)
            )
        return self.accepted(job)

    def job_fields(self, file: UploadedFile, answers: dict[str, Any]) -> dict[str, Any]:
        return {"title": file.name, "file": file, "answers": answers}
