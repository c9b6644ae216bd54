"""Suggest target concepts for every source concept, best first, each with its confidence and its reason."""

import argparse
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.suggestions import RANKERS, suggest
from scoring.terminology import Terminology
from simweb.commands import inputs
from simweb.commands.output import StageLog, add_output, write_table

FIRST_COLUMNS = ("source_code", "source_label", "rank", "target_code", "target_label")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    default = MapOptions()
    parser.add_argument("source_file", type=Path, metavar="SOURCE", help="the terminology or table of items to map")
    parser.add_argument("target_file", type=Path, metavar="TARGET", help="the terminology to map them to")
    parser.add_argument("--top", type=int, default=default.top, metavar="K", help="rows per item (%(default)s)")
    parser.add_argument("--method", choices=RANKERS, default=default.method, help="default: %(default)s")
    parser.add_argument(
        "--root", action="append", default=[], metavar="CODE", help="map only this part of the source; repeatable"
    )
    parser.add_argument(
        "--learn-from",
        type=Path,
        action="append",
        default=[],
        metavar="LINKS",
        help="a map, or a table with source_code and target_code, whose decisions guide the rest; repeatable",
    )
    parser.add_argument("--lexical", action="store_true", help="use no embedding model")
    parser.add_argument("--residuals", action="store_true", help="offer “other specified” and “unspecified” too")
    paper = parser.add_argument_group("with --method paper")
    paper.add_argument("--word2vec", default="", metavar="FILE", help="word vectors, text or binary")
    paper.add_argument(
        "--lambda",
        dest="mmr_lambda",
        type=float,
        default=default.mmr_lambda,
        metavar="L",
        help="1 ranks by score alone; less spreads an item's rows over the hierarchy (%(default)s)",
    )
    inputs.add_reading(parser)
    add_output(parser)


def _feedback(paths: list[Path], source: Terminology, target: Terminology) -> Feedback:
    if not paths:
        return Feedback()
    from scoring.io.maps import read_map  # slow to import, and most runs have no map to read

    links = []
    for path in paths:
        found = read_map(path, source, target)
        inputs.tell(found.report)
        if not found.links:
            raise InputError(f"{path.name} has no link from this source to this target. Is it the other way round?")
        links += found.links
    return Feedback.of(links)


def _labels(terminology: Terminology, side: str) -> pl.DataFrame:
    return terminology.concepts.select(pl.col("code", "label").name.prefix(f"{side}_"))


def run(args: argparse.Namespace) -> None:
    options = MapOptions(args.method, args.top, args.mmr_lambda, args.word2vec, args.lexical, args.residuals)
    reading = argparse.Namespace(**vars(args) | {"root": []})  # the roots are codes of the source alone
    source, target = (inputs.terminology(reading, [path]) for path in (args.source_file, args.target_file))
    codes = source.concepts["code"].filter(source.scope(args.root)).to_list()
    rows = suggest(source, target, options, codes, _feedback(args.learn_from, source, target), StageLog())
    for side, terminology in (("source", source), ("target", target)):
        rows = rows.join(_labels(terminology, side), on=f"{side}_code", maintain_order="left")
    write_table(rows.select(*FIRST_COLUMNS, pl.exclude(FIRST_COLUMNS)), args.output)
