"""Starting Django from the command line."""

import argparse
import gc
import os
from collections.abc import Sequence
from pathlib import Path

import django
from django.core.management import execute_from_command_line
from django.urls import reverse

from scoring.errors import InputError
from simweb import environment


def _choose_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "simweb.settings")
    os.umask(0o077)  # whatever the site writes may hold patient data


def add_data_argument(parser: argparse.ArgumentParser, default: Path | None = None) -> None:
    shown = default or f"SIMWEB_DATA_DIR, or else {environment.default_data_dir()}"
    parser.add_argument(
        "--data", type=Path, default=default, metavar="FOLDER", help=f"the site's folder (default: {shown})"
    )


def choose_data_dir(folder: Path | None, create: bool = False) -> Path:
    """Make `folder` the site's, for this process and the workers that it starts."""
    if folder:
        if not (create or folder.expanduser().is_dir()):
            raise InputError(f"There is no folder {folder}. Name the site's folder with --data.")
        os.environ["SIMWEB_DATA_DIR"] = str(folder.expanduser().resolve())
    return environment.data_dir()


def start_django() -> None:
    _choose_settings()
    django.setup()


def warm_up() -> None:
    """For a process that stays: import the views now, and not in a request or while a job holds the write lock.

    What has been imported is then spared from garbage collection, where it would cost a tenth of a second each time.
    """
    for route in ("site:home", "api:me"):
        reverse(route)
    gc.freeze()


def manage(arguments: Sequence[str]) -> None:
    """Run one of Django's management commands, all of which also take `--data`."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    add_data_argument(parser)
    ours, theirs = parser.parse_known_args(arguments)
    choose_data_dir(ours.data)
    _choose_settings()
    execute_from_command_line(["simweb", *theirs])
