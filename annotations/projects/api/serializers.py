from typing import Any

from rest_framework import serializers

from annotations.projects.models import AuditEvent, Invitation, Membership, Project, Role, User


def _roles(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.ChoiceField(Role.choices), max_length=len(Role), **options)


class UserSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["id", "username", "name", "email", "is_active", "is_simulated"]
        read_only_fields = ["username", "is_active", "is_simulated"]


class ActiveSerializer(serializers.Serializer[Any]):
    is_active = serializers.BooleanField()


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(read_only=True)


class TokenSerializer(serializers.Serializer[Any]):
    key = serializers.CharField(source="token_key", read_only=True)
    created = serializers.DateTimeField(read_only=True)
    expiry = serializers.DateTimeField(read_only=True)
    token = serializers.CharField(read_only=True, required=False, help_text="Shown once, when the token is made.")


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["id", "name", "description", "created"]


class MemberSerializer(serializers.ModelSerializer[Membership]):
    user = UserSerializer(read_only=True)
    roles = _roles(allow_empty=False)

    class Meta:
        model = Membership
        fields = ["id", "user", "roles"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    roles = _roles(allow_empty=False)
    link = serializers.CharField(read_only=True, required=False, help_text="Shown once, when the invitation is made.")

    class Meta:
        model = Invitation
        fields = ["id", "roles", "email", "expires", "link"]
        read_only_fields = ["expires"]


class JoinSerializer(serializers.Serializer[Any]):
    link = serializers.CharField(help_text="The invitation's link.")


class AuditEventSerializer(serializers.ModelSerializer[AuditEvent]):
    user = serializers.CharField(source="user.username", allow_null=True, read_only=True)

    class Meta:
        model = AuditEvent
        fields = ["id", "time", "user", "action", "subject", "details"]
