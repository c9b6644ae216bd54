"""Copy a site's database and files into one zip, even while it runs. The zip holds patient data: keep it private."""

import argparse
from pathlib import Path

from simweb.commands.manage import add_data_argument, choose_data_dir, start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="the zip to write")
    add_data_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    choose_data_dir(arguments.data)
    start_django()
    from annotations.site.backup import back_up

    back_up(arguments.file)
    print(f"Wrote {arguments.file}.")
