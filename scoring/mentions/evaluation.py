"""Measures found mentions against labelled ones."""

from dataclasses import asdict, dataclass
from typing import Any

import polars as pl

from scoring.mentions.cooccurrence import merge_cooccurrence
from scoring.mentions.finder import Finder
from scoring.mentions.options import DISAMBIGUATIONS
from scoring.mentions.streaming import scan_all

AMBIGUITY_CLASSES = (
    "one candidate, right",
    "several candidates, one of them right",
    "one candidate, wrong",
    "several candidates, all wrong",
    "no candidate",
)

_DOCUMENT = ["note_id", "code"]
PLACE = ["note_id", "start", "end"]
_SPAN = [*PLACE, "code"]
_col = pl.col


@dataclass(frozen=True)
class Scores:
    """Micro-averaged. A share of nothing is None."""

    precision: float | None
    recall: float | None
    f1: float | None
    right: int
    found: int
    expected: int


@dataclass(frozen=True)
class Evaluation:
    document: Scores  # over (note, code)
    span: Scores  # over (note, start, end, code)
    overlap: Scores  # the same, where it is enough for spans to overlap
    negated: Scores  # over (note, code), negated mentions alone
    errors: pl.DataFrame  # note_id, start, end, text, code, error: by `overlap`

    def to_json(self) -> dict[str, Any]:
        scores = {name: asdict(value) for name, value in vars(self).items() if isinstance(value, Scores)}
        return {**scores, "errors": self.errors.to_dicts()}


@dataclass(frozen=True)
class Comparison:
    methods: pl.DataFrame  # method, precision, recall, f1, ambiguous, ambiguous_right, ambiguous_accuracy
    classes: pl.DataFrame  # ambiguity, mentions, share

    def to_json(self) -> dict[str, Any]:
        return {"methods": self.methods.to_dicts(), "classes": self.classes.to_dicts()}


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _scores(right: int, found: int, recalled: int, expected: int) -> Scores:
    precision, recall = _share(right, found), _share(recalled, expected)
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else _share(0, found + expected)
    return Scores(precision, recall, f1, right, found, expected)


def _exact_scores(found: pl.DataFrame, labels: pl.DataFrame, columns: list[str]) -> Scores:
    ours, theirs = (set(frame.select(columns).iter_rows()) for frame in (found, labels))
    return _scores(len(ours & theirs), len(ours), len(ours & theirs), len(theirs))


def overlapping(ours: pl.DataFrame, theirs: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Pairs of rows that agree `on` some columns and whose spans overlap. The other columns of `theirs` end in `_b`."""
    return ours.join(theirs, on=on, suffix="_b").filter(_col("start") < _col("end_b"), _col("start_b") < _col("end"))


def _unmatched(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    return ours.join(overlapping(ours, theirs, _DOCUMENT), on=_SPAN, how="anti")


def _spans(mentions: pl.DataFrame) -> pl.DataFrame:
    return mentions.select("note_id", _col("start", "end").cast(pl.Int32), "text", "code").unique(_SPAN)


def evaluate(found: pl.DataFrame, labels: pl.DataFrame) -> Evaluation:
    """Both frames have `note_id`, `start`, `end`, `text`, `code` and `negated`."""
    ours, theirs = _spans(found), _spans(labels)
    spurious, missed = _unmatched(ours, theirs), _unmatched(theirs, ours)
    errors = [spurious.with_columns(error=pl.lit("spurious")), missed.with_columns(error=pl.lit("missed"))]
    return Evaluation(
        document=_exact_scores(found, labels, _DOCUMENT),
        span=_exact_scores(found, labels, _SPAN),
        overlap=_scores(ours.height - spurious.height, ours.height, theirs.height - missed.height, theirs.height),
        negated=_exact_scores(found.filter("negated"), labels.filter("negated"), _DOCUMENT),
        errors=pl.concat(errors).sort(_SPAN),
    )


def _classified(candidates: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Each label, with the class that the candidates of exactly its span put it in."""
    offered = candidates.group_by(*PLACE, "mention").agg(codes="code")
    joined = labels.join(offered, on=PLACE, how="left")
    several, right = _col("codes").list.len() > 1, _col("codes").list.contains(_col("code"))
    index = pl.when(_col("codes").is_null()).then(4).otherwise(several.cast(pl.Int8) + 2 * (~right).cast(pl.Int8))
    return joined.group_by(_SPAN).agg(index=index.min())


def compare_disambiguation(
    finder: Finder, notes: pl.DataFrame, labels: pl.DataFrame, cooccurrence: pl.DataFrame | None = None
) -> Comparison:
    """ED, DS and DS+ED on the same candidates: by document overall, and by span where there is a choice."""
    scans = list(scan_all(notes, finder)) or [finder.scan(notes)]
    candidates = pl.concat(scan.candidates for scan in scans)
    links = finder.links(merge_cooccurrence(s.cooccurrence for s in scans) if cooccurrence is None else cooccurrence)
    classified = _classified(candidates, _spans(labels))
    ambiguous = classified.filter(_col("index") == 1)
    methods = []
    for method in reversed(DISAMBIGUATIONS):
        found = pl.concat(finder.choose(scan.candidates, links, method) for scan in scans)
        scores, right = _exact_scores(found, labels, _DOCUMENT), ambiguous.join(found, on=_SPAN, how="semi").height
        methods.append(
            {"method": method, "precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
            | {"ambiguous": ambiguous.height, "ambiguous_right": right}
            | {"ambiguous_accuracy": _share(right, ambiguous.height)}
        )
    counts = [int((classified["index"] == index).sum()) for index in range(len(AMBIGUITY_CLASSES))]
    shares = pl.Series([_share(count, classified.height) for count in counts], dtype=pl.Float64)
    return Comparison(
        pl.DataFrame(methods), pl.DataFrame({"ambiguity": AMBIGUITY_CLASSES, "mentions": counts, "share": shares})
    )
