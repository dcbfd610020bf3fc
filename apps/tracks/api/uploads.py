from typing import Any, get_args

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import ValidationError
from rest_framework import exceptions, mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.api import JobSerializer
from apps.jobs.models import State
from apps.projects.files import on_disk
from apps.tracks.api.receiving import FileJobs
from apps.tracks.editing import withdraw
from apps.tracks.importing import answers_by_layout, source
from apps.tracks.models import Upload
from lachesis.errors import InputError, ParamError
from lachesis.io import Answers, Preview, preview
from lachesis.io.limits import MAX_UPLOAD_BYTES
from lachesis.io.questions import AccelerationUnit, DateOrder, RotationUnit, UpAxis


class Erased(exceptions.APIException):
    status_code = 410
    default_detail = "This file held a subject that has been deleted, so it was deleted too."


class AnswersSerializer(serializers.Serializer[Any]):
    """What a file leaves open. What the file itself states wins."""

    timezone = serializers.CharField(required=False, help_text="Such as Europe/Rome or +02:00.")
    crs = serializers.CharField(required=False, help_text="Such as EPSG:32612.")
    date_order = serializers.ChoiceField(get_args(DateOrder), required=False)
    columns = serializers.JSONField(required=False, help_text='Such as {"lon": "X", "lat": "Y"}.')
    started = serializers.CharField(
        required=False, help_text="Of a recording with no date: 2024-06-15, or 2024-06-15T08:30:00."
    )
    up_axis = serializers.ChoiceField(get_args(UpAxis), required=False)
    acceleration_unit = serializers.ChoiceField(get_args(AccelerationUnit), required=False)
    rotation_unit = serializers.ChoiceField(get_args(RotationUnit), required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        try:
            Answers(**{key: value for key, value in attrs.items() if key != "file"})
        except ValidationError as invalid:
            raise ParamError.explaining(invalid) from None
        return attrs


class NewUploadSerializer(AnswersSerializer):
    file = serializers.FileField(max_length=255)


class UploadSerializer(JobSerializer):
    request = serializers.JSONField(
        read_only=True, allow_null=True, help_text="In state needs_input: its `questions`."
    )
    report = serializers.JSONField(
        read_only=True,
        allow_null=True,
        help_text="Once done: for a track, rows = new + duplicates + skipped.",
    )

    class Meta:
        model = Upload
        fields = [*JobSerializer.Meta.fields, "size", "request", "report"]
        read_only_fields = fields


class Uploads(FileJobs, mixins.DestroyModelMixin):
    """Tracks and sensor recordings. Each is stored whole or not at all, and can be withdrawn."""

    queryset = Upload.objects.select_related("author")
    serializer_class = UploadSerializer
    max_bytes = MAX_UPLOAD_BYTES
    if_too_large = "Split or zip it."

    @extend_schema(
        request={"multipart/form-data": NewUploadSerializer}, responses={202: UploadSerializer}
    )
    def create(self, request: Request, **_: Any) -> Response:
        """Send a file, or an archive of them. Poll the answer's `url` until it has been read."""
        return self.receive(NewUploadSerializer)

    def job_fields(self, file: UploadedFile, answers: dict[str, Any]) -> dict[str, Any]:
        return super().job_fields(file, answers) | {"size": file.size}

    @extend_schema(request=AnswersSerializer, responses={202: UploadSerializer})
    @action(detail=True, methods=["post"])
    def answers(self, request: Request, **_: Any) -> Response:
        """Answer an upload's questions. The project remembers them for files of that layout."""
        upload = self._answered()
        with transaction.atomic():
            if not upload.move(
                [State.NEEDS_INPUT], State.QUEUED, request=None, attempts=0, note=""
            ):
                raise InputError("Someone else has just answered or cancelled this upload.")
            upload.save(update_fields=["answers", "layout_answers"])
        return self.accepted(upload)

    @extend_schema(request=AnswersSerializer, responses=Preview)
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, **_: Any) -> Response:
        """See how the file would be read with these answers, without giving them."""
        upload = self._answered()
        answers, layout = Answers(**upload.answers), upload.request["layout"]
        with on_disk(upload.file) as path:
            seen = preview([source(upload, path)], answers, answers_by_layout(upload), layout)
        return Response(seen.model_dump(mode="json"))

    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    @action(detail=True)
    def original(self, request: Request, **_: Any) -> FileResponse:
        """The file, byte for byte as it was sent."""
        upload = self.get_object()
        if not upload.file:
            raise Erased
        return FileResponse(
            upload.file.open(),
            as_attachment=True,
            filename=upload.title,
            content_type="application/octet-stream",
        )

    def perform_destroy(self, instance: Upload) -> None:
        withdraw(instance)

    def _answered(self) -> Any:
        """The upload with the request's answers added, and not yet saved."""
        upload = self.get_object()
        if upload.state != State.NEEDS_INPUT:
            raise InputError("This upload has no open question.")
        answers = self.valid(AnswersSerializer)
        upload.layout_answers.setdefault(upload.request["layout"], {}).update(answers)
        # Answers sent with the file outrank these, so any that are being corrected must go.
        upload.answers = {key: value for key, value in upload.answers.items() if key not in answers}
        return upload
