"""Bringing a site's database up to this version."""

import shutil

from django.conf import settings
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, OperationalError, connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotations.site.databases import snapshot
from scoring.errors import InputError

SERVED = "served"  # the file that marks a folder as a server's


def _survey(alias: str) -> tuple[bool, bool]:
    """Whether the database has been used, and whether it has migrations to apply."""
    try:
        executor = MigrationExecutor(connections[alias])
    except OperationalError as error:
        hint = "" if shutil.disk_usage(settings.DATA_DIR).free else ". The disk is full."
        raise InputError(f"The database cannot be opened: {str(error).splitlines()[0]}{hint}") from None
    applied, known = set(executor.loader.applied_migrations), set(executor.loader.disk_migrations)
    if applied - known:
        raise InputError("This data was written by a newer version of simweb. Upgrade simweb to open it.")
    return bool(applied), bool(known - applied)


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    if _survey(alias)[1]:
        call_command("migrate", database=alias, verbosity=0)


def upgrade() -> None:
    """Migrate the site. An embedded database that is in use is first copied into the `backups` folder."""
    used, behind = _survey(DEFAULT_DB_ALIAS)
    if used and behind and connection.vendor == "sqlite":
        folder = settings.DATA_DIR / "backups"
        folder.mkdir(exist_ok=True)
        snapshot(folder / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
    if behind:
        migrate()
    (settings.DATA_DIR / SERVED).touch()


def require_current() -> None:
    used, behind = _survey(DEFAULT_DB_ALIAS)
    if not used:
        raise InputError(
            f"There is no site in {settings.DATA_DIR}. Name its folder with --data, or run `simweb serve`."
        )
    if behind:
        raise InputError("This site was last run by an older version. Run `simweb serve` once to upgrade it.")


def require_servers_folder() -> None:
    """A worker with the site's database but another folder would take jobs, and fail them."""
    if not (settings.DATA_DIR / SERVED).is_file():
        raise InputError(
            f"{settings.DATA_DIR} is not the server's data folder. Name that with --data, and check that it is mounted."
        )
