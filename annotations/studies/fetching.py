from collections.abc import Mapping
from typing import Any

import polars as pl
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast


def fetch(rows: QuerySet[Any], schema: Mapping[str, Any], **as_text: str) -> pl.DataFrame:
    """Fields of `rows`, without Django's work on each value. `as_text` names further fields for polars to parse."""
    texts = {name: Cast(field, TextField()) for name, field in as_text.items()}
    with connection.cursor() as cursor:
        cursor.execute(*rows.annotate(**texts).values_list(*schema, *texts).query.sql_with_params())
        return pl.DataFrame(cursor.fetchall(), {**schema, **dict.fromkeys(texts, pl.String)}, orient="row")
