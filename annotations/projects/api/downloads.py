"""Responses that are saved as files. Pages link to these endpoints, and each download is in the audit trail."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import polars as pl
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema

from annotations.projects import audit
from annotations.projects.models import Membership
from scoring.errors import InputError
from scoring.io.export import CSV_TYPE, WORKBOOK_TYPE, csv_chunks, workbook_chunks

Action = TypeVar("Action", bound=Callable[..., object])


def download_schema(*parameters: object, formats: Sequence[str] = ("csv", "xlsx")) -> Callable[[Action], Action]:
    """Describes an endpoint that returns a file in the `format` asked for."""
    choice = [OpenApiParameter("format", enum=list(formats), default=formats[0])] if formats else []
    return extend_schema(parameters=[*choice, *parameters], responses={(200, "*/*"): OpenApiTypes.BINARY})  # type: ignore[list-item]


def download(
    member: Membership, title: str, suffix: str, content: bytes | Iterable[bytes], content_type: str
) -> StreamingHttpResponse:
    audit.record(member, "exported", title, format=suffix)
    disposition = content_disposition_header(True, f"{slugify(title, allow_unicode=True)[:100] or 'export'}.{suffix}")
    chunks = [content] if isinstance(content, bytes) else content
    return StreamingHttpResponse(chunks, content_type=content_type, headers={"Content-Disposition": disposition})


def table_download(
    member: Membership, title: str, table: pl.DataFrame | Iterable[pl.DataFrame], file_format: str = "csv"
) -> StreamingHttpResponse:
    """One frame, or a stream of them, as CSV or as a workbook."""
    if file_format == "csv":
        return download(member, title, "csv", csv_chunks(table), CSV_TYPE)
    if file_format == "xlsx":
        whole = table if isinstance(table, pl.DataFrame) else pl.concat(table)
        return download(member, title, "xlsx", workbook_chunks({"Table": whole}), WORKBOOK_TYPE)
    raise InputError("The format must be csv or xlsx.")
