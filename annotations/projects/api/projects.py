from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from annotations.projects import audit, people
from annotations.projects.access import EVERYONE, signed_in
from annotations.projects.api import serializers
from annotations.projects.api.base import ProjectViewSet, validated
from annotations.projects.api.downloads import download_schema, table_download
from annotations.projects.models import AuditEvent, Invitation, Membership, Project, Role


class Projects(mixins.ListModelMixin, GenericViewSet[Project]):
    """The projects that you belong to."""

    queryset = Project.objects.none()
    serializer_class = serializers.ProjectSerializer
    search_fields = ["name"]

    def get_queryset(self) -> QuerySet[Project]:
        return Project.objects.filter(memberships__user=signed_in(self.request))

    def create(self, request: Request) -> Response:
        member = people.create_project(signed_in(request), **validated(self.serializer_class, request.data))
        return Response(self.serializer_class(member.project).data, 201)

    @extend_schema(request=serializers.JoinSerializer)
    @action(["POST"], detail=False)
    def join(self, request: Request) -> Response:
        """Accept an invitation."""
        secret = validated(serializers.JoinSerializer, request.data)["link"].rstrip("/").rpartition("/")[2]
        member = people.accept_invitation(people.find_invitation(secret), signed_in(request))
        return Response(self.serializer_class(member.project).data)


@extend_schema(tags=["projects"])
class OneProject(ProjectViewSet):
    roles = EVERYONE
    action_roles = {"update": [Role.OWNER]}
    serializer_class = serializers.ProjectSerializer

    @extend_schema(operation_id="project_retrieve")
    def retrieve(self, request: Request, project_id: int) -> Response:
        return Response(self.serializer_class(self.member.project).data)

    @extend_schema(operation_id="project_update")
    def update(self, request: Request, project_id: int) -> Response:
        project = people.change_project(self.member, **validated(self.serializer_class, request.data))
        return Response(self.serializer_class(project).data)


class Members(mixins.ListModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """The project's people and their roles."""

    roles = [Role.OWNER]
    action_roles = {"list": [Role.OWNER, Role.RESEARCHER, Role.CURATOR]}
    queryset = Membership.objects.none()
    serializer_class = serializers.MemberSerializer
    search_fields = ["user__name", "user__username"]
    filterset_fields = [f"is_{role}" for role in Role]

    def get_queryset(self) -> QuerySet[Membership]:
        return self.member.project.memberships.select_related("user")

    def update(self, request: Request, **kwargs: Any) -> Response:
        member = people.set_roles(self.member, self.get_object().user, **validated(self.serializer_class, request.data))
        return Response(self.serializer_class(member).data)

    def perform_destroy(self, instance: Membership) -> None:
        people.set_roles(self.member, instance.user, [])


class Invitations(mixins.ListModelMixin, mixins.DestroyModelMixin, ProjectViewSet):
    """Links that let someone join the project."""

    roles = [Role.OWNER]
    queryset = Invitation.objects.none()
    serializer_class = serializers.InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return self.member.project.invitations.all()

    def create(self, request: Request, **kwargs: Any) -> Response:
        invitation, link, _ = people.invite(request, self.member, **validated(self.serializer_class, request.data))
        return Response(self.serializer_class(invitation).data | {"link": link}, 201)

    def perform_destroy(self, instance: Invitation) -> None:
        people.withdraw_invitation(self.member, instance)


class Trail(mixins.ListModelMixin, ProjectViewSet):
    """The audit trail, newest first."""

    roles = [Role.OWNER]
    queryset = AuditEvent.objects.none()
    serializer_class = serializers.AuditEventSerializer
    filterset_class = audit.AuditFilter
    search_fields = audit.SEARCH_FIELDS

    def get_queryset(self) -> QuerySet[AuditEvent]:
        return self.member.project.audit_events.select_related("user")

    @download_schema()
    @action(["GET"], detail=False)
    def export(self, request: Request, **kwargs: Any) -> HttpResponseBase:
        table = audit.as_table(self.filter_queryset(self.get_queryset()))
        return table_download(self.member, "audit trail", table, request.query_params.get("format", "csv"))
