from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from annotations.jobs import services
from annotations.jobs.models import Job
from annotations.projects.api.base import ProjectViewSet


class JobSerializer(serializers.ModelSerializer[Job]):
    lacks_worker = serializers.BooleanField(read_only=True)

    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "title", "state", "stage", "progress", "error", "error_code", "lacks_worker"),
            *("created", "finished"),
        )


class Jobs(mixins.ListModelMixin, mixins.RetrieveModelMixin, ProjectViewSet):
    """Background work. Poll a job until its state is done, failed or cancelled."""

    roles = services.ROLES
    queryset = Job.objects.none()
    serializer_class = JobSerializer
    filterset_fields = ["state"]
    search_fields = ["title"]

    def get_queryset(self) -> QuerySet[Job]:
        if self.action == "list":
            return services.listed_jobs(self.member)
        return self.member.project.jobs.filter(parent=None)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, **kwargs: Any) -> Response:
        services.cancel(self.member, self.get_object())
        return Response(JobSerializer(self.get_object()).data)


router = SimpleRouter(use_regex_path=False)
router.register("jobs", Jobs, "job")
urlpatterns = router.urls
