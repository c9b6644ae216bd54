"""Find the concepts that notes mention, or measure how well they are found."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.cooccurrence import read_cooccurrence
from scoring.io.export import csv_chunks
from scoring.io.mentions import pubtator_chunks, write_parquet
from scoring.io.notes import read_notes
from scoring.io.pubtator import read_pubtator_labels
from scoring.io.report import Report
from scoring.mentions import (
    DISAMBIGUATIONS,
    PIPELINES,
    Corrections,
    Finder,
    MentionOptions,
    compare_disambiguation,
    evaluate,
    find_mentions,
    learn,
)
from scoring.terminology import Terminology
from simweb.commands import inputs
from simweb.commands.output import StageLog, add_output, opened, warn, write_json, write_table

COLUMNS = ("note_id", "start", "end", "text", "code", "label", "negated", "section", "uncertain", "family")
FORMATS = ("tsv", "csv", "parquet", "pubtator")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("notes", type=Path, metavar="NOTES", help="a table, JSON Lines, PubTator, or text files")
    inputs.add_terminology(parser)
    inputs.add_notes(parser)
    add = parser.add_argument
    add("--learn-from", type=Path, metavar="PUBTATOR", help="learn aliases and stop phrases from labelled notes")
    add("--method", choices=PIPELINES, default="default", help="paper: plain dictionary lookup, as published")
    add("--disambiguation", type=str.upper, choices=DISAMBIGUATIONS, default="DS+ED", help="default: %(default)s")
    add("--cooccurrence", type=Path, metavar="FILE", help="MRCOC or a table of code pairs (default: count the notes')")
    add("--nested", action="store_true", help="also report mentions that lie inside longer ones")
    add("--embeddings", action="store_true", help="also look up missed phrases by meaning, which is much slower")
    add("--evaluate", action="store_true", help="NOTES is a labelled PubTator file: write scores and errors as JSON")
    add("--format", choices=FORMATS, help="default: as the output file's name ends, or else tsv")
    add_output(parser)


def _labels(path: Path, terminology: Terminology) -> pl.DataFrame:
    labels = read_pubtator_labels(path)
    unknown = labels.filter(~pl.col("code").is_in(terminology.concepts["code"].implode()))
    if unknown.height == labels.height:
        raise InputError(f"{path.name} labels no mention with a code of this terminology. Check that they go together.")
    if unknown.height:
        warn(
            f"{unknown.height:,} of the {labels.height:,} labels in {path.name} have codes that the terminology lacks."
        )
    return labels


def _write(found: Iterator[pl.DataFrame], args: argparse.Namespace) -> None:
    suffix = args.output.suffix.lower().removeprefix(".") if args.output else ""
    kind = args.format or (suffix if suffix in FORMATS else "tsv")
    if kind == "tsv":
        write_table(found, args.output)
        return
    with opened(args.output) as stream:
        if kind == "parquet":
            write_parquet(found, stream)
        elif kind == "csv":
            stream.writelines(csv_chunks(found))
        else:
            stream.writelines(pubtator_chunks(inputs.notes(args, args.notes), found))


def run(args: argparse.Namespace) -> None:
    progress = StageLog()
    terminology = inputs.terminology(args)
    options = MentionOptions(args.root, args.method, args.disambiguation, args.nested, args.embeddings)
    corrections, cooccurrence = Corrections(), None
    if args.cooccurrence:
        cooccurrence = read_cooccurrence(args.cooccurrence, terminology, report=(report := Report()))
        inputs.tell(report)
    if args.learn_from:
        examples = _labels(args.learn_from, terminology)
        corrections = learn(terminology, options, read_notes(args.learn_from).collect(), examples, progress)
    finder = Finder(terminology, options, corrections, progress)

    if args.evaluate:
        labels, notes = _labels(args.notes, terminology), pl.concat(inputs.notes(args, args.notes))
        comparison = compare_disambiguation(finder, notes, labels, cooccurrence)
        evaluation = evaluate(pl.concat(find_mentions(notes, finder, cooccurrence, progress)), labels)
        write_json({"disambiguation": comparison.to_json(), **evaluation.to_json()}, args.output)
    else:
        names = terminology.concepts.select("code", "label")
        found = find_mentions(inputs.notes(args, args.notes), finder, cooccurrence, progress)
        _write((part.join(names, on="code", maintain_order="left").select(COLUMNS) for part in found), args)
