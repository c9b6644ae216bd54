"""Find the concepts that notes mention, or measure how well they are found."""

import argparse
from pathlib import Path

from scoring.io.notes import read_notes
from scoring.io.pubtator import read_pubtator_labels
from scoring.mentions import Corrections, Finder, MentionOptions, find_mentions, learn
from simweb.commands import inputs
from simweb.commands.output import StageLog, add_output, write_table

COLUMNS = ("note_id", "start", "end", "text", "code", "label", "negated", "section", "uncertain", "family")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notes", type=Path, metavar="NOTES", help="a table, JSON Lines, PubTator, or text files")
    inputs.add_terminology(parser)
    inputs.add_notes(parser)
    parser.add_argument("--learn-from", type=Path, metavar="PUBTATOR", help="learn aliases and stop phrases from it")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    progress = StageLog()
    terminology = inputs.terminology(args)
    options = MentionOptions(args.root)
    corrections = Corrections()
    if args.learn_from:
        corrections = learn(
            terminology, options, read_notes(args.learn_from).collect(), read_pubtator_labels(args.learn_from)
        )
    finder = Finder(terminology, options, corrections, progress)
    labels = terminology.concepts.select("code", "label")
    found = find_mentions(inputs.notes(args, args.notes), finder, progress=progress)
    write_table((frame.join(labels, on="code", maintain_order="left").select(COLUMNS) for frame in found), args.output)
