"""Measure how far raters agree. The figures at the top are unweighted, on the answers as given."""

import argparse
from pathlib import Path

from scoring.io.ratings import read_ratings
from scoring.stats.agreement import View, agreement_figures
from scoring.stats.estimate import to_json
from simweb.commands import inputs
from simweb.commands.output import add_output, write_json

HEADLINES = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1", "raw_agreement")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ratings", type=Path, metavar="RATINGS", help="a table with rater and answer columns, or rater_* columns"
    )
    inputs.add_reading(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    table = read_ratings(args.ratings, inputs.table_options(args))
    inputs.tell(table.report)
    figures = agreement_figures(table.ratings)
    estimates = {name: getattr(figures.views[View.AS_GIVEN], name) for name in HEADLINES}
    summary = {
        "pairs": figures.pairs,
        "raters": len(figures.raters),
        **{name: estimate.value for name, estimate in estimates.items()},
        "undefined": {name: estimate.reason for name, estimate in estimates.items() if estimate.reason},
    }
    write_json({**summary, "details": to_json(figures)}, args.output)
