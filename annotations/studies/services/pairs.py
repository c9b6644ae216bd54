"""Writing scored pairs, which stay out of sight until they are published."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from annotations.projects import bulk
from annotations.studies import raters
from annotations.studies.frames import PAIR_TEXT
from annotations.studies.models import LISTED, Pair, Pool, Study
from scoring.progress import Progress, silent
from scoring.similarity.measures import MEASURES
from scoring.terminology.paths import shortest_paths

PRACTICE_PAIRS = 3
_DEFAULTS = {"pool": Pool.MAIN.value, "bracket": "", "found_by": LISTED}


def in_code_order(pairs: pl.DataFrame) -> pl.DataFrame:
    """A pair is the same either way round, so its lower code is always `code_a`."""
    codes = ("code_a", "code_b")
    return pairs.with_columns(code_a=pl.min_horizontal(codes), code_b=pl.max_horizontal(codes))


def _lots(seed: int, *columns: pl.Series) -> pl.Series:
    """A repeatable random order that depends on the codes alone, and so says nothing of a score."""
    return pl.Series([hashlib.md5(repr((seed, row)).encode()).digest() for row in zip(*columns, strict=True)])


def _paths(study: Study, pairs: pl.DataFrame, progress: Progress = silent) -> list[list[dict[str, Any]] | None]:
    codes, weights = (pairs["code_a"].to_list(), pairs["code_b"].to_list()), study.similarity_options.weights
    found = shortest_paths(study.release.terminology(), *codes, weights, progress)
    return [None if steps is None else [vars(step) for step in steps] for steps in found]


def discard_unpublished(study: Study) -> None:
    bulk.delete_rows(Pair.objects.filter(study=study, number__gte=study.pair_count))


def write(study: Study, scored: pl.DataFrame, progress: Progress = silent) -> None:
    """Store a score table whose rows are new to the study and in code order."""
    discard_unpublished(study)
    options, measures = study.similarity_options, [name for name in MEASURES if name in scored.columns]
    absent = {name: pl.lit(value) for name, value in _DEFAULTS.items() if name not in scored.columns}
    scored = scored.with_columns(**absent).sort(_lots(options.seed, scored["code_a"], scored["code_b"]))
    paths = [None if path is None else json.dumps(path) for path in _paths(study, scored, progress)]

    def rows() -> Iterator[tuple[Any, ...]]:
        for done, row in enumerate(scored.select(*PAIR_TEXT, pl.struct(measures).struct.json_encode()).iter_rows()):
            progress("Saving pairs", done / scored.height)
            yield study.pk, study.pair_count + done, 0, *row, paths[done]

    bulk.insert_rows(Pair, ["study_id", "number", "claims", *PAIR_TEXT, "scores", "path"], rows())


def practice_pairs(study: Study, scored: pl.DataFrame) -> list[dict[str, Any]]:
    """Pairs like the study's but not among them: two of a concept and its parent, and one of any two concepts."""
    options, terminology = study.similarity_options, study.release.terminology()
    codes = pl.concat([scored["code_a"], scored["code_b"]]).unique().sort()
    codes = codes.gather(_lots(options.seed, codes).arg_sort()).head(200)
    parents = terminology.edges.filter(pl.col("kind") == "is_a", pl.col("source").is_in(codes.implode()))
    near = parents.select(code_a="source", code_b="target").unique("code_a", keep="first", maintain_order=True)
    far = pl.DataFrame({"code_a": codes, "code_b": codes.shift()}).drop_nulls()
    near, far = (in_code_order(it).join(scored, on=it.columns, how="anti", maintain_order="left") for it in (near, far))
    chosen = pl.concat([near[:1], far[:1], near[1:2], far[1:3]]).unique(maintain_order=True).head(PRACTICE_PAIRS)
    return [row | {"path": path} for row, path in zip(chosen.to_dicts(), _paths(study, chosen), strict=True)]


def publish(study: Study, scored: pl.DataFrame, **findings: object) -> None:
    """Show the pairs that `write` stored, in a locked study. Its first pairs open it for rating."""
    if study.state == Study.State.PREPARING:
        findings["state"] = Study.State.OPEN
    measures = [name for name in MEASURES if name in scored.columns or name in study.measures]
    raters.revise(study, pair_count=study.pair_count + scored.height, measures=measures, **findings)
