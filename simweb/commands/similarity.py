"""The options and inputs that `discover` and `score` share."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from scoring.embeddings import load_encoder
from scoring.errors import ModelUnavailableError
from scoring.io.notes import read_notes
from scoring.mentions import Finder, MentionOptions, find_mentions
from scoring.progress import Progress
from scoring.similarity import DEFAULT_WEIGHTS, Contexts, SimilarityOptions, build_contexts
from scoring.similarity.counting import Chunk
from scoring.similarity.options import METHODS
from scoring.terminology import Terminology
from simweb.commands import inputs
from simweb.commands.output import add_output

DEFAULTS = SimilarityOptions()


def _weight(text: str) -> tuple[str, float]:
    name, _, value = text.rpartition("=")
    try:
        return name.strip(), float(value)
    except ValueError:
        raise argparse.ArgumentTypeError(f"write it as RELATION=NUMBER, such as attribute=0.6, not “{text}”") from None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    inputs.add_terminology(parser)
    inputs.add_notes(parser)
    add_output(parser)
    add = parser.add_argument_group("measures").add_argument
    add("--method", choices=METHODS, default=DEFAULTS.method, help="ours (the default), or the paper's formulas")
    add("--lexical", action="store_true", help="use no embedding model")
    add("--model", help="an ONNX sentence encoder, by hub name or folder")
    kinds = ", ".join(f"{kind} {weight}" for kind, weight in DEFAULT_WEIGHTS.items())
    add("--weight", type=_weight, action="append", default=[], metavar="RELATION=W", help=f"an edge type, or: {kinds}")
    add("--step-penalty", type=float, default=DEFAULTS.step_penalty, metavar="P", help="per further edge (%(default)s)")
    add("--snomed", type=Path, metavar="RELEASE", help="average UMLS concepts' paths over their codes in this release")
    add = parser.add_argument_group("filters on mentions; each may be repeated").add_argument
    add("--group", action="append", help="a semantic group, or “all” (default: DISO, unless --tag or --root is given)")
    add("--tag", action="append", default=[], help="a semantic tag, such as finding")
    sections = " and ".join(DEFAULTS.sections_left_out)
    add("--skip-section", action="append", metavar="NAME", help=f"leave it out, or “none” (default: {sections})")
    add("--note-type", action="append", default=[], metavar="NAME", help="keep it (default: the dense note types)")
    add("--min-type-mentions", type=int, metavar="N", help="a dense note type has more (default: scaled to the corpus)")


def options(args: argparse.Namespace, **more: Any) -> SimilarityOptions:
    sections = args.skip_section or DEFAULTS.sections_left_out
    chosen = SimilarityOptions(
        method=args.method,
        groups=None if args.group is None else () if "all" in args.group else tuple(args.group),
        tags=tuple(args.tag),
        roots=tuple(args.root),
        sections_left_out=() if "none" in sections else tuple(sections),
        note_types=tuple(args.note_type),
        min_type_mentions=args.min_type_mentions,
        weights=dict(args.weight),
        step_penalty=args.step_penalty,
        lexical=args.lexical,
        model=args.model,
        **more,
    )
    if chosen.uses_model:
        try:
            load_encoder(chosen.model).encode(["kidney"])  # so that a missing model fails before any long work
        except ModelUnavailableError as error:
            raise ModelUnavailableError(f"{error} Here that is --model FOLDER, or --lexical.") from None
    return chosen


def snomed(args: argparse.Namespace) -> Terminology | None:
    return inputs.terminology(args, [args.snomed]) if args.snomed else None


def contexts(
    args: argparse.Namespace, terminology: Terminology, chosen: SimilarityOptions, progress: Progress
) -> Contexts:
    """Find the mentions in `args.notes`, count their contexts, and print what each filter left."""
    finder = Finder(terminology, MentionOptions(roots=chosen.roots), progress=progress)
    found = find_mentions(inputs.notes(args, args.notes), finder, progress=progress)
    mentions = pl.concat(frame.drop("text", "start", "end") for frame in found)

    del finder, found  # a large release's dictionary takes about a gigabyte
    notes = read_notes(args.notes, inputs.note_options(args))

    def chunks() -> Iterator[Chunk]:
        return ((frame, mentions.filter(pl.col("note_id").is_in(frame["note_id"].implode()))) for frame in notes)

    counted = build_contexts(chunks, terminology, chosen, progress)
    print(f"{'':<36}{'notes':>10}{'mentions':>12}{'concepts':>10}", file=sys.stderr)
    for step in counted.funnel:
        print(f"{step.title:<36}{step.notes:>10,}{step.mentions:>12,}{step.concepts:>10,}", file=sys.stderr)
    return counted
