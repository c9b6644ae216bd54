"""Large writes that leave room for the people who are rating meanwhile."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

SLICE_SECONDS = 0.015
PAUSE_SECONDS = 0.012


def slices(first_size: int = 200) -> Iterator[int]:
    """Yield how many rows to write next, so that each transaction holds SQLite's one write lock for about 15 ms."""
    size = first_size
    while True:
        started = time.perf_counter()
        yield size
        if connection.vendor != "sqlite" or connection.in_atomic_block:
            size = 5000
            continue
        size = max(20, min(2 * size, int(size * SLICE_SECONDS / (time.perf_counter() - started))))
        time.sleep(PAUSE_SECONDS)


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Insert rows of database values (JSON as text) without building a model for each. Give them in index order.

    This is many transactions, so the rows must stay out of sight until the job's last step publishes them.
    """
    quote = connection.ops.quote_name
    names, marks = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))
    statement = f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})"
    remaining = iter(rows)
    for size in slices():
        if not (batch := list(islice(remaining, size))):
            return
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(statement, batch)


def delete_rows(rows: models.QuerySet[Any]) -> None:
    for size in slices():
        if not (keys := list(rows.order_by().values_list("pk", flat=True)[:size])):
            return
        rows.model._base_manager.filter(pk__in=keys).delete()
