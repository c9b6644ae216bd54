from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

from annotations.projects.api.errors import ErrorSerializer


class Schema(AutoSchema):
    """Adds the error shape to every operation."""

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        bodies: dict[str, Any] = super()._get_response_bodies(direction)
        refusal = OpenApiResponse(ErrorSerializer, "The request was refused.")
        return bodies | {"4XX": self._get_response_for_code(refusal, "400", ["application/json"])}  # type: ignore[no-untyped-call]
