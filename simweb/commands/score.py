"""Score every row of a table of concept pairs, with every measure that applies."""

import argparse
from pathlib import Path

from scoring.io.pairs import read_pairs
from scoring.io.report import Report
from scoring.similarity import score_pairs
from simweb.commands import inputs, similarity
from simweb.commands.output import StageLog, warn, write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("pairs", type=Path, metavar="PAIRS", help="a table with the columns code_a and code_b")
    parser.add_argument("--notes", type=Path, help="also score the pairs by their use in these notes")
    similarity.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    options, terminology, report, progress = similarity.options(args), inputs.terminology(args), Report(), StageLog()
    pairs = read_pairs(args.pairs, terminology, inputs.table_options(args), report)
    inputs.tell(report)
    snomed = similarity.snomed(args)
    contexts = similarity.contexts(args, terminology, options, progress) if args.notes else None
    scores = score_pairs(pairs, terminology, contexts, options, progress, snomed)
    if contexts and (unseen := scores["note"].null_count()):
        warn(f"{unseen:,} of {scores.height:,} pairs have no note score: a concept is unmentioned or filtered out.")
    write_table(scores, args.output)
