"""Copying a whole database, between SQLite and PostgreSQL in either direction."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction

from scoring.errors import InputError

# Each database makes the first two for itself, and the rest are sessions and sign-in attempts.
NOT_COPIED = {"auth", "contenttypes", "admin", "sessions", "axes"}
BATCH = 2000


@contextmanager
def attached(path: Path) -> Iterator[str]:
    """Open a SQLite file as a second database, and yield its alias."""
    alias, options = "attached", {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path)}
    connections.settings[alias] = connections.configure_settings({DEFAULT_DB_ALIAS: options})[DEFAULT_DB_ALIAS]
    try:
        yield alias
    finally:
        connections[alias].close()
        del connections[alias], connections.settings[alias]


def copy_rows(source: str, target: str) -> None:
    """Copy every row, with its id, into an empty database at the same migration. All of it arrives or none."""
    copied = [m for m in apps.get_models(include_auto_created=True) if m._meta.app_label not in NOT_COPIED]
    with transaction.atomic(target):
        for model in copied:
            _copy_table(model, source, target)
        with connections[target].cursor() as cursor:
            for statement in connections[target].ops.sequence_reset_sql(no_style(), copied):
                cursor.execute(statement)


def _copy_table(model: type[models.Model], source: str, target: str) -> None:
    # Raw inserts, since saving a model would stamp its automatic dates again.
    into, fields = connections[target], [field for field in model._meta.concrete_fields if not field.generated]
    names = ", ".join(into.ops.quote_name(str(field.column)) for field in fields)
    statement = (
        f"INSERT INTO {into.ops.quote_name(model._meta.db_table)} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows = model._base_manager.using(source).order_by("pk").values_list(*(field.attname for field in fields)).iterator()
    with into.cursor() as cursor:
        while batch := list(islice(rows, BATCH)):
            values = [[f.get_db_prep_save(value, into) for f, value in zip(fields, row, strict=True)] for row in batch]
            cursor.executemany(statement, values)


def snapshot(path: Path) -> None:
    """Write the site's database, as it stands at one instant, to a SQLite file. Writers are not held up."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as live:
            try:
                live.execute("VACUUM INTO ?", [str(path)])
            except sqlite3.OperationalError as error:
                raise InputError(f"The database could not be copied: {error}.") from None
        return
    with attached(path) as alias:
        call_command("migrate", database=alias, verbosity=0)
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            copy_rows(DEFAULT_DB_ALIAS, alias)
