from typing import Any, ClassVar

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_view
from pydantic import BaseModel, ValidationError
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.api import JobSerializer
from apps.jobs.models import State
from apps.pois.models import CheckImport, PoiImport
from apps.tracks.api.receiving import FileJobs
from lachesis.errors import InputError, ParamError
from lachesis.io import Answers
from lachesis.io.layers.forms import LayerChoice
from lachesis.io.layers.sheets import MAX_BYTES


class ImportAnswers(serializers.Serializer[Any]):
    checked_by: ClassVar[type[BaseModel]]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        given = {key: value for key, value in attrs.items() if key != "file"}
        try:
            return attrs | self.checked_by(**given).model_dump(exclude_unset=True)
        except ValidationError as invalid:
            raise ParamError.explaining(invalid) from None


def _layer_choice(name: str) -> dict[str, Any]:
    return {"required": False, "help_text": LayerChoice.model_fields[name].description}


class LayerAnswers(ImportAnswers):
    """What to take from a file. Whatever is left out follows the file's suggestions."""

    checked_by = LayerChoice
    layer = serializers.CharField(**_layer_choice("layer"))
    category = serializers.CharField(**_layer_choice("category"))
    fixed_category = serializers.CharField(max_length=200, **_layer_choice("fixed_category"))
    name = serializers.CharField(**_layer_choice("name"))
    filters = serializers.JSONField(**_layer_choice("filters"))
    crs = serializers.CharField(**_layer_choice("crs"))

    def validate_filters(self, filters: Any) -> dict[str, list[str]]:
        """They come as JSON even in a form, so their shape is checked here. Numbers become text."""
        values = serializers.ListField(child=serializers.CharField(allow_blank=True))
        kept = serializers.DictField(child=values).run_validation(filters)
        return {serializers.CharField().run_validation(name): kept[name] for name in kept}


class CheckAnswers(ImportAnswers):
    """What a table leaves open. What it states wins."""

    checked_by = Answers
    timezone = serializers.CharField(required=False, help_text="Such as Europe/Rome or -03:00.")
    date_order = serializers.ChoiceField(["dmy", "mdy", "ymd"], required=False)


class NewPoiImport(LayerAnswers):
    file = serializers.FileField(max_length=255)


class NewCheckImport(CheckAnswers):
    file = serializers.FileField(max_length=255)


class ImportSerializer(JobSerializer):
    request = serializers.JSONField(
        read_only=True,
        allow_null=True,
        help_text="In state needs_input: the file's `layers`, or its `questions`.",
    )
    report = serializers.JSONField(
        read_only=True, allow_null=True, help_text="Once done: kept = new + duplicates."
    )
    change = serializers.UUIDField(
        source="change.id", read_only=True, allow_null=True, help_text="What to undo."
    )

    class Meta:
        model = PoiImport
        fields = [*JobSerializer.Meta.fields, "request", "report", "change"]
        read_only_fields = fields


class Imports(FileJobs):
    new_class: ClassVar[type[ImportAnswers]]
    answers_class: ClassVar[type[ImportAnswers]]
    serializer_class = ImportSerializer
    max_bytes = MAX_BYTES

    def create(self, request: Request, **_: Any) -> Response:
        """Send a file. Poll the answer's `url` until it is done or needs input."""
        return self.receive(self.new_class)

    def job_fields(self, file: UploadedFile, answers: dict[str, Any]) -> dict[str, Any]:
        return super().job_fields(file, answers) | {"answers": answers or None}

    @action(detail=True, methods=["post"])
    def answers(self, request: Request, **_: Any) -> Response:
        """Answer an import that needs input, or try a failed one again with other answers."""
        job, answers = self.get_object(), self.valid(self.answers_class)
        job.answers = (job.answers or {}) | answers if job.state == State.NEEDS_INPUT else answers
        fresh = {"request": None, "attempts": 0, "note": "", "error": ""}
        with transaction.atomic():
            if not job.move([State.NEEDS_INPUT, State.FAILED], State.QUEUED, **fresh):
                raise InputError("This import has no open question.")
            job.save(update_fields=["answers"])
        return self.accepted(job)


def _documented(new: type[ImportAnswers], answers: type[ImportAnswers]) -> Any:
    accepted = {202: ImportSerializer}
    return extend_schema_view(
        create=extend_schema(request={"multipart/form-data": new}, responses=accepted),
        answers=extend_schema(request=answers, responses=accepted),
    )


@_documented(NewPoiImport, LayerAnswers)
class PoiImports(Imports):
    """Files of map layers. One that is sent with no choice is described, and waits for one."""

    queryset = PoiImport.objects.select_related("author", "change")
    new_class, answers_class = NewPoiImport, LayerAnswers


@_documented(NewCheckImport, CheckAnswers)
class CheckImports(Imports):
    """Tables of field checks: a subject, a time, perhaps an end, and what was found."""

    queryset = CheckImport.objects.select_related("author", "change")
    new_class, answers_class = NewCheckImport, CheckAnswers
