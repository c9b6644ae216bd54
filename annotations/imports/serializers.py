import json
from typing import Any

from django.core.files import File
from rest_framework import serializers
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from annotations.imports.models import Import
from annotations.imports.services import Choices
from annotations.jobs.api import JobSerializer
from annotations.projects.api.base import id_field
from scoring.io import limits


class ImportKindSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    title = serializers.CharField()
    help = serializers.CharField()


class ImportReportSerializer(serializers.Serializer[Any]):
    read = serializers.IntegerField()
    kept = serializers.IntegerField()
    rejected = serializers.IntegerField()
    skipped = serializers.DictField(child=serializers.IntegerField(), help_text="Rows left out on purpose, by reason.")
    warnings = serializers.ListField(child=serializers.CharField())


class ImportSerializer(serializers.ModelSerializer[Import]):
    state = serializers.CharField(read_only=True, help_text="`preview`, or else the state of its job.")
    page = serializers.CharField(source="get_absolute_url", read_only=True)
    job = JobSerializer(read_only=True, allow_null=True)
    report = ImportReportSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Import
        fields = read_only_fields = (
            *("id", "kind", "target_id", "file_name", "file_count", "size", "name", "options"),
            *("state", "job", "report", "result_id", "created", "page"),
        )


class ImportFilesSerializer(serializers.Serializer[Any]):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), min_length=1)
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        help_text="For a folder: the path of each file within it, in the same order.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        files: list[File[bytes]] = attrs.pop("files")
        paths = attrs.pop("paths", None) or [file.name for file in files]
        if len(paths) != len(files):
            raise serializers.ValidationError({"paths": "Give one path for each file."})
        return {**attrs, "uploaded": list(zip(paths, files, strict=True))}


class NewImportSerializer(ImportFilesSerializer):
    kind = serializers.CharField(max_length=40)
    target = id_field(required=False, help_text="The study, map or corpus to load it into.")
    expected_files = serializers.IntegerField(
        required=False,
        min_value=0,
        max_value=limits.FILES,
        help_text="A request holds up to 100 files. For more, give their number, and post the rest to `files`.",
    )


class ImportChoicesSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="From one of the preview's `fields` to the file's header, or to an empty string for none.",
    )
    options = serializers.DictField(required=False, help_text="`sheet`, `encoding`, `separator` and the kind's own.")
    again = serializers.BooleanField(default=False, help_text="Import it even if the same content was imported before.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        ProhibitSurrogateCharactersValidator()(json.dumps(attrs, ensure_ascii=False))  # keys and options too
        again = attrs.pop("again")
        return {"choices": Choices(**attrs), "again": again}


class ImportPreviewSerializer(serializers.Serializer[Any]):
    format = serializers.CharField()
    title = serializers.CharField()
    files = serializers.ListField(child=serializers.CharField())
    header = serializers.ListField(child=serializers.CharField())
    rows = serializers.ListField(child=serializers.ListField(child=serializers.CharField()))
    mapping = serializers.DictField(child=serializers.CharField(), help_text="From a field to the file's header.")
    sheets = serializers.ListField(child=serializers.CharField())
    sheet = serializers.CharField()
    encoding = serializers.CharField()
    problem = serializers.CharField(help_text="Why the import would fail as it stands, if it would.")

    def get_fields(self) -> dict[str, Any]:
        # As attributes, these two would hide a serializer's own.
        names = {name: serializers.ListField(child=serializers.CharField()) for name in ("fields", "required")}
        return super().get_fields() | names
