"""Fill an empty site from a backup. With DATABASE_URL set, this moves an embedded site to PostgreSQL."""

import argparse
from pathlib import Path

from simweb import environment
from simweb.commands.manage import add_data_argument, choose_data_dir, start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a zip that `simweb backup` wrote")
    add_data_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    folder = choose_data_dir(arguments.data, create=True)
    with environment.exclusive_use(folder):
        start_django()
        from annotations.site.backup import restore

        restore(arguments.file)
    print(f"Restored into {folder}.")
