"""A terminology as rows of the concept table, each with the labels of its neighbours."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from annotations.terminologies.models import Release
from scoring.progress import Progress
from scoring.terminology import EdgeKind, Terminology

COLUMNS = ("release_id", "code", "label", "tag", "active", "is_top", "details")
BATCH = 5000
# Quotes inside JSON strings are escaped, so this matches keys only. It spares a large release 100 MB of empty lists.
EMPTY_DETAIL = r',"(?:{})":(?:\[\]|""|null|false)'


def _neighbours(terminology: Terminology, in_code_order: bool) -> dict[str, pl.DataFrame]:
    """For each list of neighbours that a concept has, a frame of `code` and that list."""
    labels = terminology.concepts.select("code", "label", "active")
    outward = terminology.edges.rename({"source": "owner", "target": "code"}).join(labels, on="code")
    inward = terminology.edges.rename({"target": "owner", "source": "code"}).join(labels, on="code")
    is_a, historical = (pl.col("kind") == kind.value for kind in (EdgeKind.IS_A, EdgeKind.HISTORICAL))
    by_label = [pl.col("label").str.to_lowercase(), pl.col("code")]
    by_type = [pl.col("type"), *by_label]
    tree_order = [pl.col("code")] if in_code_order else by_label
    lists = {
        "parents": (outward.filter(is_a), pl.struct("code", "label"), tree_order),
        "attributes": (outward.filter(~is_a, ~historical), pl.struct("type", "kind", "code", "label"), by_type),
        "history": (outward.filter(historical), pl.struct("type", "code", "label"), by_type),
        "predecessors": (inward.filter(historical), pl.struct("type", "code", "label"), by_type),
        "children": (inward.filter(is_a), pl.col("code"), [~pl.col("active"), *tree_order]),
    }
    return {
        name: edges.sort(order).group_by("owner").agg(entry.alias(name)).rename({"owner": "code"})
        for name, (edges, entry, order) in lists.items()
    }


def concept_rows(release: Release, terminology: Terminology, progress: Progress) -> Iterator[tuple[Any, ...]]:
    """Values for `COLUMNS`, in code order."""
    concepts = terminology.concepts
    for neighbours in _neighbours(terminology, release.is_in_code_order).values():
        concepts = concepts.join(neighbours, on="code", how="left", maintain_order="left")
    details = [name for name in concepts.columns if name not in COLUMNS]
    for start in range(0, concepts.height, BATCH):
        progress("Saving concepts", start / concepts.height)
        batch = concepts.slice(start, BATCH).select(
            pl.lit(release.pk),
            "code",
            "label",
            "tag",
            "active",
            is_top=pl.col("parents").is_null() & (pl.col("active") | pl.col("children").is_not_null()),
            details=pl.struct(details).struct.json_encode().str.replace_all(EMPTY_DETAIL.format("|".join(details)), ""),
        )
        yield from batch.iter_rows()
