"""Search, sort and pages for any list, from the query string's `q`, `sort` and `page`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import polars as pl
from django.core.paginator import Page, Paginator
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest

MAX_SEARCH_WORDS = 12

Rows = TypeVar("Rows", QuerySet[Any], pl.DataFrame)


@dataclass(frozen=True)
class Listing(Generic[Rows]):
    rows: Rows  # everything that matches, in order
    page: Page[Any]
    query: str
    sort: str  # a key of `sorts`, after a minus sign if descending


class FrameRows(Sequence[Any]):
    """A frame as the sequence of dicts that a paginator needs."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __len__(self) -> int:
        return self._frame.height

    def __getitem__(self, rows: Any) -> Any:
        return self._frame[rows].to_dicts()


def listing(
    request: HttpRequest,
    rows: Rows,
    *,
    search: Sequence[str] = (),
    sorts: Mapping[str, str],
    default: str = "",
    per_page: int = 50,
) -> Listing[Rows]:
    """Each search word must be in one of the `search` fields. `sorts` maps the address's keys to fields."""
    query = request.GET.get("q", "").replace("\0", "").strip()
    words = query.split()[:MAX_SEARCH_WORDS] if search else []
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") not in sorts:
        sort = default or next(iter(sorts))
    field, descending = sorts[sort.removeprefix("-")], sort.startswith("-")

    pages: Paginator[Any]
    if isinstance(rows, pl.DataFrame):
        for word in words:
            rows = rows.filter(
                pl.any_horizontal(pl.col(search).str.to_lowercase().str.contains(word.lower(), literal=True))
            )
        rows = rows.sort(field, descending=descending, nulls_last=True, maintain_order=True)
        pages = Paginator(FrameRows(rows), per_page)
    else:
        for word in words:
            rows = rows.filter(Q.create([(f"{name}__icontains", word) for name in search], connector=Q.OR))
        rows = rows.order_by(F(field).desc(nulls_last=True) if descending else F(field).asc(nulls_last=True), "pk")
        pages = Paginator(rows, per_page)
    return Listing(rows, pages.get_page(request.GET.get("page")), query, sort)
