"""The paper's filters on concepts, sections and note types (section 3.2)."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.errors import InputError
from scoring.mentions.layout import SECTION_NAMES
from scoring.similarity.options import SimilarityOptions
from scoring.terminology import Terminology

DISORDERS = "DISO"

# The share of all mentions that a note type must pass. The paper's 60,000 is about 1% of its corpus. Our measures gain
# more from extra mentions than they lose to a stray note type.
_TYPE_SHARE = {"paper": 0.01, "ours": 0.001}


def _among(values: pl.Series, wanted: Sequence[str], what: str) -> NDArray[np.bool_]:
    """A mask of the values that are wanted, in any letter case."""
    known: Collection[str] = values.unique().sort().to_list()
    for name in wanted:
        if name.lower() not in {value.lower() for value in known}:
            choices = ", ".join([value for value in known if value][:40])
            raise InputError(
                f"There is no {what} “{name}”. " + (f"Choose from: {choices}." if choices else "None is marked.")
            )
    return values.str.to_lowercase().is_in([name.lower() for name in wanted]).to_numpy()


def concepts_in_scope(terminology: Terminology, options: SimilarityOptions) -> NDArray[np.bool_]:
    """A mask of the active concepts that pass each of the chosen groups, tags and subtrees."""
    mask = terminology.scope(options.roots)
    groups = options.groups
    if groups is None and not options.tags and not options.roots and (terminology.concepts["group"] == DISORDERS).any():
        groups = (DISORDERS,)
    if groups:
        mask = mask & _among(terminology.concepts["group"], groups, "semantic group")
    if options.tags:
        mask = mask & _among(terminology.concepts["tag"], options.tags, "semantic tag")
    return mask


def sections_left_out(options: SimilarityOptions) -> list[str]:
    """As mentions name them. A misspelt section is an error, since its mentions would silently stay in."""
    return SECTION_NAMES.filter(_among(SECTION_NAMES, options.sections_left_out, "section")).to_list()


def choose_note_types(notes: pl.DataFrame, options: SimilarityOptions) -> pl.DataFrame:
    """Each note type's notes and mentions, densest first, and whether it is kept.

    `notes` has a row per note, with its `note_type`, a `digest` of its text and its number of `mentions` in scope.
    """
    types = (
        notes.group_by("note_type", "digest")
        .agg(pl.col("mentions").max())
        .group_by("note_type")
        .agg(pl.len().cast(pl.Int64).alias("notes"), pl.col("mentions").sum().cast(pl.Int64))
        .sort("mentions", "note_type", descending=[True, False])
    )
    mentions = pl.col("mentions")
    if options.note_types:
        return types.with_columns(kept=_among(types["note_type"], options.note_types, "note type"))
    if options.min_type_mentions is not None:
        return types.with_columns(kept=(mentions > options.min_type_mentions) | (options.min_type_mentions == 0))
    # With thousands of small note types none may reach the share, so the densest half of the corpus always stays.
    densest_half = mentions >= mentions.filter(mentions.cum_sum() >= mentions.sum() / 2).max()
    return types.with_columns(kept=densest_half | (mentions > mentions.sum() * _TYPE_SHARE[options.method]))
