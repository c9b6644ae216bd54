"""The API's one error shape."""

from typing import Any

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.defaults import page_not_found
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotations.projects.errors import ConflictError, explain

CODES = {401: "not_signed_in", 403: "forbidden", 404: "not_found", 429: "too_many_requests"}


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    details = serializers.DictField(help_text="The problem with each field or, after a conflict, the present state.")


def _error(status: int, code: str, message: str, details: Any = None) -> Response:
    return Response({"code": code, "message": message, "details": details or {}}, status)


def _sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, dict):
        return [
            s for name, inner in detail.items() for s in _sentences(inner, name if name != "non_field_errors" else "")
        ]
    if isinstance(detail, list):
        return [sentence for inner in detail for sentence in _sentences(inner, field)]
    return [f"{field}: {detail}" if field else str(detail)]


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    if refusal := explain(error):
        current = error.current if isinstance(error, ConflictError) else None
        return _error(refusal.status, refusal.code, refusal.message, current)
    if isinstance(error, RequestDataTooBig | TooManyFieldsSent | RecursionError):
        return _error(413, "too_large", "The request is too large or too deeply nested.")
    standard = exception_handler(error, context)
    if standard is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        fields = error.detail if isinstance(error.detail, dict) else None
        return _error(400, "invalid", " ".join(_sentences(error.detail)), fields)
    status = standard.status_code
    standard.data = _error(status, CODES.get(status, "invalid"), str(standard.data["detail"])).data
    return standard


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """An address that matches no route never reaches `handle`."""
    if not request.path.startswith("/api/"):
        return page_not_found(request, exception)
    refusal = _error(404, CODES[404], "There is no such endpoint. /api/docs/ lists them.")
    return JsonResponse(refusal.data, status=404)
