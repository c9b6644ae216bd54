"""Count what a terminology holds, and account for every row of its files."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path

from scoring.io.terminologies import FORMATS, read_terminology
from simweb.commands import inputs
from simweb.commands.output import add_output, write_json, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("terminology", type=Path, nargs="+", metavar="TERMINOLOGY", help="a file, folder, zip or gzip")
    parser.add_argument("--format", choices=list(FORMATS), default="", help="if it is not recognised")
    parser.add_argument("--rejected", type=Path, metavar="FILE", help="write the rejected rows and their reasons here")
    add_output(parser)
    inputs.add_reading(parser)


def run(args: argparse.Namespace) -> None:
    terminology, report = read_terminology(
        args.terminology, replace(inputs.terminology_options(args), format=args.format)
    )
    inputs.tell(report)
    if args.rejected:
        write_table(report.rejected_with_cells(), args.rejected)
    account = {
        "read_rows": report.read,
        "kept_rows": report.kept,
        "rejected_rows": report.rejected,
        "skipped_rows": report.skipped,
        "warnings": report.warnings,
    }
    write_json(asdict(terminology.info) | terminology.counts() | account, args.output)
