"""The lists that are frames and not rows, searched and sorted alike for a page and for the API."""

from collections.abc import Iterable

import polars as pl
from django.http import HttpRequest

from annotations.corpora import figures, reading
from annotations.corpora.models import Corpus, Correction, MentionRun
from annotations.corpora.searches import Search, matching
from annotations.projects.models import Membership
from annotations.projects.pages.listing import Listing, listing
from scoring.mentions import QUALIFIERS

NOTE_SORTS = ("number", "note_id", "patient", "date", "note_type", "characters")
CONCEPT_SORTS = ("mentions", "notes", "label", "negated")
ERROR_SORTS = ("number", "error", "text", "label")
CORRECTION_SORTS = ("id", "phrase", "label", "user")
_CORRECTION = pl.Schema(
    {"created": pl.Datetime("us", "UTC")}
    | dict.fromkeys(["id", "corpus", "note", "start", "end"], pl.Int64())
    | dict.fromkeys(QUALIFIERS, pl.Boolean())
    | dict.fromkeys(["phrase", "code", "label", "corpus_name", "user"], pl.String())
)


def _same(names: Iterable[str]) -> dict[str, str]:
    return {name: name for name in names}


def note_list(request: HttpRequest, member: Membership, corpus: Corpus, search: Search) -> Listing[pl.DataFrame]:
    return listing(request, matching(member, corpus, search), sorts=_same(NOTE_SORTS))


def concept_list(request: HttpRequest, run: MentionRun) -> Listing[pl.DataFrame]:
    rows = figures.read(run, "concepts")
    return listing(
        request, rows, search=["label", "code"], sorts=_same(CONCEPT_SORTS), default="-mentions", per_page=15
    )


def error_list(request: HttpRequest, run: MentionRun) -> Listing[pl.DataFrame]:
    rows = figures.read(run, "errors")
    if kind := request.GET.get("error"):
        rows = rows.filter(pl.col("error") == kind)
    return listing(request, rows, search=["text", "label", "code", "note_id"], sorts=_same(ERROR_SORTS), per_page=25)


def correction_row(row: Correction) -> reading.Row:
    names = ("id", "created", "phrase", "code", "label", "note", "start", "end", *QUALIFIERS)
    own = {name: getattr(row, name) for name in names}
    return own | {"corpus": row.corpus_id, "corpus_name": str(row.corpus or ""), "user": str(row.user)}


def correction_list(request: HttpRequest, corrections: Iterable[Correction]) -> Listing[pl.DataFrame]:
    rows = pl.DataFrame(list(map(correction_row, corrections)), _CORRECTION)
    return listing(request, rows, search=["phrase", "label", "code"], sorts=_same(CORRECTION_SORTS), default="-id")
