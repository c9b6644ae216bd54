"""Starting Django from the command line."""

import os
from collections.abc import Sequence

import django
from django.core.management import execute_from_command_line


def _choose_settings() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "simweb.settings")
    os.umask(0o077)  # whatever the site writes may hold patient data


def start_django() -> None:
    _choose_settings()
    django.setup()


def manage(arguments: Sequence[str]) -> None:
    _choose_settings()
    execute_from_command_line(["simweb", *arguments])
