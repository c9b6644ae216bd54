"""Studies, their runs and their raters."""

from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from annotations.projects.api.base import ProjectViewSet, validated
from annotations.projects.models import Role
from annotations.studies import blinding, raters
from annotations.studies.access import TEAM, StudyViewSet, find_study
from annotations.studies.api import serializers
from annotations.studies.models import Rater, Study
from annotations.studies.services import runs, studies


class Studies(mixins.ListModelMixin, mixins.RetrieveModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Sets of concept pairs for physicians to rate."""

    roles = [Role.RESEARCHER]
    action_roles = {"list": TEAM, "retrieve": TEAM, "unblind": blinding.READERS}
    queryset = Study.objects.none()
    serializer_class = serializers.StudySerializer
    lookup_url_kwarg = "study_id"
    filterset_fields = ["state"]
    search_fields = ["name", "population"]

    def get_queryset(self) -> QuerySet[Study]:
        simulated = Rater.objects.filter(study=OuterRef("pk"), simulated=True, done__gt=0)
        return self.member.project.studies.annotate(simulated=Exists(simulated)).select_related("job")

    def _shown(self, study: Study, status: int = 200) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=study.pk)).data, status)

    @extend_schema(request=serializers.NewStudySerializer)
    def create(self, request: Request, **kwargs: Any) -> Response:
        """Start a study, then poll its `job`. One whose `source` is `list` waits for pairs or for an import."""
        given = validated(serializers.NewStudySerializer, request.data)
        if "pairs_from" in given:
            given["pairs_from"] = find_study(self.member, given["pairs_from"])
        return self._shown(studies.start_study(self.member, **given), 201)

    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        given = validated(self.serializer_class, request.data, partial=True)
        return self._shown(studies.change_study(self.member, self.get_object(), **given))

    def perform_destroy(self, instance: Study) -> None:
        studies.delete_study(self.member, instance)

    @extend_schema(request=serializers.StudyStateSerializer)
    @action(["POST"], detail=True)
    def state(self, request: Request, **kwargs: Any) -> Response:
        """Pause, close or open it."""
        given = validated(serializers.StudyStateSerializer, request.data)
        return self._shown(studies.set_state(self.member, self.get_object(), **given))

    @extend_schema(responses=serializers.StudyRunSerializer)
    @action(["GET"], detail=True)
    def run(self, request: Request, **kwargs: Any) -> Response:
        """How its pairs were found: the options, the funnel and the brackets."""
        return Response(serializers.StudyRunSerializer(self.get_object()).data)

    @extend_schema(request=serializers.StudyRetrySerializer)
    @action(["POST"], detail=True)
    def retry(self, request: Request, **kwargs: Any) -> Response:
        """Start a failed or cancelled run again."""
        given = validated(serializers.StudyRetrySerializer, request.data)
        return self._shown(runs.run_again(self.member, self.get_object(), **given))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def dismiss(self, request: Request, **kwargs: Any) -> Response:
        """Forget a failed or cancelled run."""
        return self._shown(runs.dismiss_run(self.member, self.get_object()))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def unblind(self, request: Request, **kwargs: Any) -> Response:
        """Freeze your answers for good, here and in studies that share its pairs, in order to see the results."""
        study = self.get_object()
        blinding.unblind(self.member, study)
        return self._shown(study)


class Raters(StudyViewSet):
    """Every physician of the project rates a study until they are taken off it."""

    roles = [Role.RESEARCHER]
    blinded = False
    serializer_class = serializers.StudyRaterSerializer
    lookup_url_kwarg = "user_id"
    filter_backends = []

    def list(self, request: Request, **kwargs: Any) -> Response:
        return self.page_of(raters.team(self.study), self.serializer_class)

    @extend_schema(parameters=[OpenApiParameter("user_id", int, "path")], responses={204: None})
    def update(self, request: Request, user_id: int, **kwargs: Any) -> Response:
        studies.set_rater(self.member, self.study, user_id, **validated(self.serializer_class, request.data))
        return Response(status=204)
