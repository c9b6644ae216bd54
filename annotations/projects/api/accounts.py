from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from knox.models import AuthToken
from rest_framework import generics, mixins
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from annotations.projects import accounts
from annotations.projects.access import require_administrator, signed_in
from annotations.projects.api.base import validated
from annotations.projects.api.serializers import ActiveSerializer, LinkSerializer, TokenSerializer, UserSerializer
from annotations.projects.models import User


class Me(generics.RetrieveUpdateAPIView[User]):
    """Your own account."""

    serializer_class = UserSerializer

    def get_object(self) -> User:
        return signed_in(self.request)


class Tokens(mixins.ListModelMixin, mixins.DestroyModelMixin, GenericViewSet[Any]):
    """Your API tokens."""

    queryset = AuthToken.objects.none()
    serializer_class = TokenSerializer
    lookup_field = "token_key"

    def get_queryset(self) -> QuerySet[Any]:
        tokens: QuerySet[Any] = AuthToken.objects.filter(user=self.request.user).order_by("-created")
        return tokens

    @extend_schema(request=None)
    def create(self, request: Request) -> Response:
        token, secret = accounts.create_token(signed_in(request))
        return Response(TokenSerializer(token).data | {"token": secret}, 201)

    def perform_destroy(self, instance: AuthToken) -> None:
        accounts.revoke_token(signed_in(self.request), instance)


class People(mixins.ListModelMixin, GenericViewSet[User]):
    """Everyone on the site, for its administrator."""

    queryset = User.objects.all()
    serializer_class = UserSerializer
    lookup_value_converter = "int"
    search_fields = ["name", "username", "email"]
    filterset_fields = ["is_active"]

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        require_administrator(signed_in(request))

    @extend_schema(request=ActiveSerializer)
    @action(["POST"], detail=True)
    def active(self, request: Request, pk: int) -> Response:
        """Deactivate someone and keep their work, or let them sign in again."""
        user = self.get_object()
        accounts.set_active(signed_in(request), user, validated(ActiveSerializer, request.data)["is_active"])
        return Response(UserSerializer(user).data)

    @extend_schema(request=None, responses=LinkSerializer)
    @action(["POST"], detail=True, url_path="password-link")
    def password_link(self, request: Request, pk: int) -> Response:
        """Make a one-time link at which they choose a new password."""
        path = accounts.password_path(signed_in(request), self.get_object())
        return Response({"link": request.build_absolute_uri(path)})
