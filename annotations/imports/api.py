from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.imports import serializers, services
from annotations.imports.kinds import kinds_for
from annotations.imports.models import Import
from annotations.projects.api.base import ProjectViewSet, validated
from annotations.projects.api.downloads import download_schema, table_download


class Imports(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Upload files, look at their preview, start the import, and poll it until it has a report."""

    roles = services.ROLES
    queryset = Import.objects.none()
    serializer_class = serializers.ImportSerializer
    filterset_fields = ["kind"]
    search_fields = ["file_name", "name"]

    def get_queryset(self) -> QuerySet[Import]:
        return services.visible_imports(self.member)

    @extend_schema(request={"multipart/form-data": serializers.NewImportSerializer})
    def create(self, request: Request, **kwargs: Any) -> Response:
        upload = services.receive(self.member, **validated(serializers.NewImportSerializer, request.data))
        return Response(self.serializer_class(upload).data, 201)

    def perform_destroy(self, instance: Import) -> None:
        services.discard(self.member, instance)

    @extend_schema(responses=serializers.ImportKindSerializer(many=True))
    @action(["GET"], detail=False, pagination_class=None, filter_backends=[])
    def kinds(self, request: Request, **kwargs: Any) -> Response:
        """The kinds of file that you may import."""
        return Response(serializers.ImportKindSerializer(kinds_for(self.member).values(), many=True).data)

    @extend_schema(request=serializers.ImportFilesSerializer)
    @action(["POST"], detail=True, parser_classes=[MultiPartParser])
    def files(self, request: Request, **kwargs: Any) -> Response:
        """Add more files, before the import starts."""
        upload = services.add_files(self.get_object(), **validated(serializers.ImportFilesSerializer, request.data))
        return Response(self.serializer_class(upload).data)

    @extend_schema(request=serializers.ImportChoicesSerializer, responses=serializers.ImportPreviewSerializer)
    @action(["POST"], detail=True)
    def preview(self, request: Request, **kwargs: Any) -> Response:
        """How the files would be read. Nothing is saved, so send the same corrections to `start`."""
        choices = validated(serializers.ImportChoicesSerializer, request.data)["choices"]
        return Response(serializers.ImportPreviewSerializer(services.preview(self.get_object(), choices)).data)

    @extend_schema(request=serializers.ImportChoicesSerializer, responses={202: serializers.ImportSerializer})
    @action(["POST"], detail=True)
    def start(self, request: Request, **kwargs: Any) -> Response:
        given = validated(serializers.ImportChoicesSerializer, request.data)
        return Response(self.serializer_class(services.start(self.member, self.get_object(), **given)).data, 202)

    @download_schema()
    @action(["GET"], detail=True)
    def rejected(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """The file, row and reason of every rejected row, and for a table its cells."""
        upload = self.get_object()
        rows = services.rejected_rows(upload, with_cells=True)
        return table_download(self.member, f"Rejected rows of {upload}", rows, request.GET.get("format", "csv"))


router = SimpleRouter(use_regex_path=False)
router.register("imports", Imports, "import")
urlpatterns = router.urls
