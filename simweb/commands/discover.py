"""Find the most similar pairs among the concepts that notes mention, best first, with every measure."""

import argparse
import sys
from pathlib import Path

import polars as pl

from scoring.similarity import discover
from scoring.similarity.reach import reach_of
from simweb.commands import inputs, similarity
from simweb.commands.output import StageLog, write_table
from simweb.commands.similarity import DEFAULTS

TYPES_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notes", type=Path, metavar="NOTES", help="a table, JSON Lines, PubTator, or text files")
    similarity.add_arguments(parser)
    add = parser.add_argument_group("candidates").add_argument
    add("--top", type=int, default=DEFAULTS.top, metavar="K", help="how many pairs to keep (%(default)s)")
    add("--min-mentions", type=int, default=DEFAULTS.min_mentions, metavar="N", help="of each concept (%(default)s)")
    add("--note-threshold", type=float, metavar="T", help="with --method paper: its cut-off, such as 0.75")
    add("--bracket-sample", type=int, default=0, metavar="N", help="add random pairs from each bracket below the best")
    add("--seed", type=int, default=DEFAULTS.seed, help="for those samples (%(default)s)")


def run(args: argparse.Namespace) -> None:
    own = ("top", "min_mentions", "note_threshold", "bracket_sample", "seed")
    options = similarity.options(args, **{name: getattr(args, name) for name in own})
    terminology, snomed, progress = inputs.terminology(args), similarity.snomed(args), StageLog()
    contexts = similarity.contexts(args, terminology, options, progress)
    found = discover(terminology, contexts, options, progress, snomed)
    main = found.pairs.filter(pool="main")
    cut_off = "" if found.note_threshold is None else f", at a note similarity of {found.note_threshold:.3f} or more"
    print(f"Kept {main.height:,} of {found.compared:,} pairs{cut_off}.", file=sys.stderr)
    reach = reach_of(main, terminology, contexts)
    print(f"Their {reach.concepts:,} concepts make up {reach.mention_share:.0%} of the mentions.", file=sys.stderr)
    if reach.frequency_bias is not None:
        print(f"Spearman's correlation of note score and frequency: {reach.frequency_bias:.2f}.", file=sys.stderr)
    for type_a, type_b, count in reach.types.filter(pl.col("type_a") != "").head(TYPES_SHOWN).iter_rows():
        print(f"Pairs of {type_a} and {type_b}: {count:,}.", file=sys.stderr)
    for bracket in found.brackets:
        print(f"{bracket.name}: sampled {bracket.sampled:,} of {bracket.size:,} pairs.", file=sys.stderr)
    write_table(found.pairs, args.output)
