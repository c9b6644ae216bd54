"""Large writes that leave room for the people who are rating meanwhile."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.db import connection, models, transaction

# Seconds of writing, then of pause. A waiting writer looks again every 25 ms at most, so the longer pause lets it in.
ALONE, IN_COMPANY = (0.02, 0.01), (0.01, 0.03)
COMPANY_SECONDS = 0.4  # for how long after someone else's write more of them are expected


def _others_writes() -> int:
    """A number that changes whenever another connection commits."""
    with connection.cursor() as cursor:
        return int(cursor.execute("PRAGMA data_version").fetchone()[0])


def slices(size: int = 100) -> Iterator[int]:
    """Yield how many rows to write next, so that each transaction holds SQLite's one write lock only briefly."""
    while connection.vendor != "sqlite" or connection.in_atomic_block:
        yield 5000
    seen, company_until = _others_writes(), time.perf_counter() + COMPANY_SECONDS
    while True:
        started = time.perf_counter()
        yield size
        ended = time.perf_counter()
        if seen != (seen := _others_writes()):
            company_until = ended + COMPANY_SECONDS
        seconds, pause = IN_COMPANY if ended < company_until else ALONE
        size = max(20, min(2 * size, int(size * seconds / (ended - started))))
        time.sleep(pause)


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
