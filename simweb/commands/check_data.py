"""Check that a site's database is sound, and that its stored files can be read and match it."""

import argparse

from scoring.errors import InputError
from simweb.commands.manage import add_data_argument, choose_data_dir, start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    choose_data_dir(arguments.data)
    start_django()
    from annotations.site.integrity import problems
    from annotations.site.upgrade import require_current

    require_current()
    if found := list(problems()):
        print(*found, sep="\n")
        raise InputError("The data is not whole. Restore a backup into a new folder.")
    print("The database and the stored files are whole.")
