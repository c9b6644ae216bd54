"""Scores, answers, rulings, groups and exports: everything that is hidden from a rater."""

from functools import partial
from typing import Any

import polars as pl
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.projects.api.base import ProjectViewSet, validated
from annotations.projects.api.downloads import download, download_schema, table_download
from annotations.projects.models import Role
from annotations.studies import blinding, candidates, exports, frames
from annotations.studies.access import StudyViewSet
from annotations.studies.api import serializers
from annotations.studies.models import Group
from annotations.studies.services import adjudication, groups, runs
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.io.export import WORKBOOK_TYPE, workbook_chunks
from scoring.similarity.counts import GroupCounts

MOST_EXCEL_CELLS = 20_000_000
ID = OpenApiParameter("id", int, "path")
SEARCH = OpenApiParameter("q", description="Words of a label or a code.")
SORT = OpenApiParameter("sort", description="A measure, after a minus sign for the highest first.")


class Results(StudyViewSet):
    roles = [Role.RESEARCHER]
    filter_backends = []


class Pairs(Results):
    """The candidate pairs, with their scores and their consensus."""

    serializer_class = serializers.StudyPairSerializer

    @extend_schema(parameters=[serializers.PairFilterSerializer, SEARCH, SORT])
    def list(self, request: Request, **kwargs: Any) -> Response:
        filters = validated(serializers.PairFilterSerializer, request.query_params)
        return self.page_of(candidates.table(request, self.study, **filters).rows, self.serializer_class)

    @extend_schema(parameters=[ID], responses=serializers.PairEvidenceSerializer)
    def retrieve(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Why a pair scored as it did."""
        explained = candidates.explain(self.study, get_object_or_404(self.study.pairs, pk=pk))
        return Response(serializers.PairEvidenceSerializer(explained.to_json()).data)

    @extend_schema(request=serializers.NewPairsSerializer, responses={202: None})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Add pairs. They appear once the study's `job` has scored them."""
        runs.add_pairs(self.member, self.study, validated(serializers.NewPairsSerializer, request.data)["pairs"])
        return Response(status=202)


class Ratings(Results):
    """Every rater's standing answers, oldest first."""

    serializer_class = serializers.StudyRatingSerializer

    @extend_schema(parameters=[serializers.RatingFilterSerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        filters = validated(serializers.RatingFilterSerializer, request.query_params)
        return self.page_of(frames.ratings(self.study).filter(pl.lit(True), **filters), self.serializer_class)


class Disputes(Results):
    """The pairs on which raters disagree."""

    roles = [*blinding.READERS]
    action_roles = {"update": [Role.CURATOR]}
    serializer_class = serializers.DisputeSerializer

    @extend_schema(parameters=[serializers.DisputeFilterSerializer])
    def list(self, request: Request, **kwargs: Any) -> Response:
        found = adjudication.disputes(
            self.study, **validated(serializers.DisputeFilterSerializer, request.query_params)
        )
        return self.page_of(found, self.serializer_class, partial(adjudication.with_answers, self.study))

    @extend_schema(parameters=[ID], request=serializers.RulingSerializer, responses=serializers.RulingSerializer)
    def update(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Rule on a pair. The raters' own answers stay as they are."""
        given = validated(serializers.RulingSerializer, request.data)
        adjudication.rule(self.member, self.study, get_object_or_404(self.study.pairs, pk=pk), **given)
        return Response(given)


class Groups(Results):
    """Concepts that may be merged. Saving a group fixes it; the others follow the answers."""

    serializer_class = serializers.ConceptGroupSerializer

    def list(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(groups.grouping(self.study).groups, self.serializer_class)

    def _save(self, request: Request, existing: Group | None) -> Response:
        given = validated(self.serializer_class, request.data)
        saved = groups.save_group(self.member, self.study, **given, group_id=existing.pk if existing else None)
        self.study.refresh_from_db()
        shown = groups.grouping(self.study).holding(saved.codes[0])
        return Response(self.serializer_class(shown).data, 200 if existing else 201)

    def create(self, request: Request, **kwargs: Any) -> Response:
        return self._save(request, None)

    @extend_schema(parameters=[ID])
    def update(self, request: Request, pk: int, **kwargs: Any) -> Response:
        return self._save(request, get_object_or_404(self.study.groups, pk=pk))

    @extend_schema(parameters=[ID])
    def destroy(self, request: Request, pk: int, **kwargs: Any) -> Response:
        """Let the answers group its concepts again."""
        groups.reset_group(self.member, self.study, get_object_or_404(self.study.groups, pk=pk).pk)
        return Response(status=204)


class MissingPairs(Results):
    """The pairs whose rating could complete a group, or join two."""

    serializer_class = serializers.MissingPairSerializer

    def list(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(groups.missing(self.study), self.serializer_class)

    @extend_schema(request=None, responses={202: None})
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Offer them for rating."""
        groups.offer_missing(self.member, self.study)
        return Response(status=202)


class Export(Results):
    @download_schema(OpenApiParameter("table", enum=[*exports.EXPORTS, "workbook"], default="workbook"))
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        """One table, or a workbook of all but the counts."""
        name, tables = request.query_params.get("table", "workbook"), exports.Tables(self.study)
        title = f"{'simulated ' if self.study.has_simulated_raters else ''}{self.study}"
        if name == "workbook":
            return download(self.member, title, "xlsx", workbook_chunks(tables.workbook()), WORKBOOK_TYPE)
        if name not in exports.EXPORTS:
            raise InputError(f"There is no such table. Choose from {', '.join(exports.EXPORTS)} and workbook.")
        export, file_format = exports.EXPORTS[name], request.query_params.get("format", "csv")
        table = export.build(tables)
        if file_format == "xlsx" and isinstance(table, GroupCounts) and table.rows * table.columns > MOST_EXCEL_CELLS:
            raise InputError(
                f"{table.rows:,} rows of {table.columns:,} groups are too many for Excel. Download them as CSV."
            )
        return table_download(self.member, f"{title} {export.title}", table, file_format)


class Comparison(ProjectViewSet):
    roles = [Role.RESEARCHER]

    @extend_schema(parameters=[serializers.TwoCodesSerializer], responses=serializers.PairEvidenceSerializer)
    def retrieve(self, request: Request, release_id: int, **kwargs: Any) -> Response:
        """The measures that need neither notes nor a language model, for any two concepts."""
        codes = validated(serializers.TwoCodesSerializer, request.query_params)
        release = get_object_or_404(Release.objects.published(), pk=release_id)
        explained = candidates.compare(self.member, release, codes["a"], codes["b"])
        return Response(serializers.PairEvidenceSerializer(explained.to_json()).data)
