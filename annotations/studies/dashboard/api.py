from typing import Any

import polars as pl
from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.projects.api.downloads import download, download_schema, table_download
from annotations.projects.models import Role
from annotations.studies.access import StudyViewSet
from annotations.studies.dashboard import drawing, lookups, results
from annotations.studies.dashboard.choices import ChoiceForm
from annotations.studies.dashboard.panels import PANELS
from annotations.studies.dashboard.panels.parts import Scene, Table
from annotations.studies.models import Analysis
from scoring.errors import InputError
from scoring.stats.estimate import to_json

CHOICE = [
    OpenApiParameter(
        name,
        {"width": float, "analysis": int}.get(name, str),
        description=str(field.help_text or field.label),
        enum=[value for value, _ in getattr(field, "choices", [])] or None,
    )
    for name, field in ChoiceForm.base_fields.items()
]
OTHER = OpenApiParameter("other", int, required=True, description="The id of another study of this project.")
PANEL = OpenApiParameter("panel", required=True, enum=list(PANELS))


class ValuedPairSerializer(serializers.Serializer[Any]):
    pair = serializers.IntegerField()
    code_a = serializers.CharField()
    label_a = serializers.CharField()
    code_b = serializers.CharField()
    label_b = serializers.CharField()
    value = serializers.FloatField(allow_null=True)


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    frozen_by = serializers.CharField()

    class Meta:
        model = Analysis
        fields = ["number", "frozen", "frozen_by"]


def _named(options: dict[str, Any], name: str | None, what: str) -> Any:
    if name not in options:
        raise InputError(f"Choose one of these as `{what}`: {', '.join(options)}.")
    return options[name]


@extend_schema(tags=["figures"])
class Figures(StudyViewSet):
    """A study's agreement and accuracy, as its dashboard shows them."""

    roles = [Role.RESEARCHER]
    serializer_class = ValuedPairSerializer
    filter_backends = []

    def _scene(self) -> Scene:
        form = ChoiceForm(self.study, self.request.query_params)
        return Scene(self.study, results.current(self.study, form.choice()).results, form.query)

    def _download(self, title: str, table: pl.DataFrame) -> HttpResponseBase:
        return table_download(
            self.member, f"{self.study} {title}", table, self.request.query_params.get("format", "csv")
        )

    @extend_schema(parameters=CHOICE, responses=OpenApiTypes.OBJECT)
    def list(self, request: Request, **ids: int) -> Response:
        """Every figure. `agreement` and `accuracy` are the `details` of `simweb agreement` and `simweb evaluate`."""
        return Response(self._scene().results)

    @download_schema(PANEL, *CHOICE)
    @action(["GET"], detail=False)
    def table(self, request: Request, **ids: int) -> HttpResponseBase:
        """One panel's table, unrounded, with the policy behind it."""
        panel = _named(PANELS, request.query_params.get("panel"), "panel")
        content = panel.draw(self._scene())
        if content.table is None:
            raise InputError(content.undefined or "This panel is a chart. Its points are among the figures.")
        return self._download(panel.title, content.table.to_frame().with_columns(Basis=pl.lit(content.basis)))

    @download_schema(*CHOICE, formats=())
    @action(["GET"], detail=False)
    def report(self, request: Request, **ids: int) -> HttpResponseBase:
        """One self-contained HTML file, with a methods paragraph."""
        page = drawing.report(self._scene()).encode()
        return download(self.member, f"{self.study} report", "html", page, "text/html; charset=utf-8")

    @extend_schema(
        parameters=[OpenApiParameter(name, required=True) for name in lookups.CELL],
        responses=ValuedPairSerializer(many=True),
    )
    @action(["GET"], detail=False)
    def cell(self, request: Request, **ids: int) -> Response:
        """The pairs behind a cell of the confusion table. `value` is the score."""
        return self.page_of(lookups.cell_pairs(self.study, request.query_params.dict()))

    @extend_schema(parameters=CHOICE, responses=ValuedPairSerializer(many=True))
    @action(["GET"], detail=False)
    def ranking(self, request: Request, **ids: int) -> Response:
        """The unrated pairs, best first. `value` is the learned model's chance that a pair is similar."""
        return self.page_of(lookups.ranked_pairs(self.study, ChoiceForm(self.study, request.query_params).choice()))

    @extend_schema(parameters=[OTHER], responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=False)
    def comparison(self, request: Request, **ids: int) -> Response:
        """This study and another, on the pairs that they share."""
        other = lookups.find_other(self.member, self.study, request.query_params.get("other", ""))
        return Response(to_json(lookups.comparison(self.study, other)))

    @download_schema(OTHER, OpenApiParameter("table", required=True, enum=["verdicts", "reversals", "measures"]))
    @action(["GET"], detail=False, url_path="comparison/table", url_name="comparison-table")
    def comparison_table(self, request: Request, **ids: int) -> HttpResponseBase:
        other = lookups.find_other(self.member, self.study, request.query_params.get("other", ""))
        tables = lookups.comparison_tables(self.study, other, lookups.comparison(self.study, other))
        table: Table = _named(tables, request.query_params.get("table"), "table")
        return self._download(f"and {other} {request.query_params['table']}", table.to_frame())


@extend_schema(tags=["figures"])
class Analyses(mixins.ListModelMixin, StudyViewSet):
    """The analyses that closing the study has frozen. Give a number as `analysis` to get its figures."""

    roles = [Role.RESEARCHER]
    queryset = Analysis.objects.none()
    serializer_class = AnalysisSerializer

    def get_queryset(self) -> QuerySet[Analysis]:
        return Analysis.objects.filter(study=self.study).select_related("frozen_by").defer("results")


router = SimpleRouter(use_regex_path=False)
router.register("studies/<int:study_id>/figures", Figures, "figure")
router.register("studies/<int:study_id>/analyses", Analyses, "analysis")
urlpatterns = router.urls
