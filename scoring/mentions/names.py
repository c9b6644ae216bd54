"""Every name under which a concept is looked for: the release's own, and lexical variants of them."""

from enum import IntEnum

import numpy as np
import polars as pl

from scoring.mentions.wordlists import read_list
from scoring.terminology import Terminology

# SNOMED CT's own scaffolding and modifiers, such as "Left" and "Associated with". Name a root to find them.
_SCAFFOLDING = (
    "qualifier value", "attribute", "linkage concept", "link assertion", "namespace concept", "special concept",
    "core metadata concept", "foundation metadata concept", "navigational concept", "metadata", "OWL metadata concept",
)  # fmt: skip


class Origin(IntEnum):
    ALIAS = 0
    LABEL = 1
    SYNONYM = 2
    RELATED = 3
    VARIANT = 4
    ABBREVIATION = 5
    IDIOM = 6

    @property
    def literal(self) -> pl.Expr:
        return pl.lit(self.value, pl.Int8)


class Doubt(IntEnum):
    """How far an acronym can be believed to mean a concept."""

    NONE = 0
    AMBIGUOUS = 1  # it has several common meanings, or is short and uncommon, so the note must support it
    UNUSUAL = 2  # it nearly always means something else


def sought(terminology: Terminology, roots: tuple[str, ...]) -> pl.DataFrame:
    scope = terminology.scope(roots)
    if not roots:
        scope = scope & ~terminology.concepts["tag"].is_in(_SCAFFOLDING).to_numpy()
    return terminology.concepts.with_columns(concept=np.arange(len(terminology), dtype=np.int32)).filter(scope)


def codes_under(terminology: Terminology, roots: tuple[str, ...]) -> pl.DataFrame:
    """The `code` and `concept` of all that a correction may name."""
    concepts = terminology.concepts.select("code", concept=pl.int_range(pl.len(), dtype=pl.Int32))
    return concepts.filter(terminology.scope(roots))


def release_names(concepts: pl.DataFrame) -> pl.DataFrame:
    """`concept`, `name` as the release has it, `text` to look for, `origin` and `negated`."""
    fields = {
        Origin.LABEL: pl.concat_list("label", "preferred"),
        Origin.SYNONYM: pl.col("synonyms"),
        Origin.RELATED: pl.col("related_names"),
    }
    return (
        pl.concat(
            concepts.select("concept", "tag", name=names, origin=origin.literal).explode("name", empty_as_null=False)
            for origin, names in fields.items()
        )
        .with_columns(text=pl.col("name").str.strip_suffix(pl.format(" ({})", "tag")), negated=False)
        .drop("tag")
        .unique(["concept", "text"], keep="first", maintain_order=True)
    )


def _rewritten(names: pl.DataFrame, pattern: str, replacements: list[str]) -> pl.DataFrame:
    fitting = names.filter(pl.col("text").str.contains(f"(?i-u){pattern}".replace(".", "(?u:.)")))
    return pl.concat(
        fitting.with_columns(
            pl.col("text").str.replace(f"(?i){pattern}", "" if replacement == "-" else replacement),
            origin=pl.col("origin").clip(Origin.VARIANT.value),
        )
        for replacement in replacements
    )


def with_variants(names: pl.DataFrame) -> pl.DataFrame:
    """Each rewrite also applies to what the earlier ones made."""
    # SNOMED CT writes "RA - Rheumatoid arthritis", and also "GI - Gastrointestinal bleed", which GI alone is not.
    text, gloss = pl.col("text"), r"^([A-Z][A-Za-z0-9]*[A-Z0-9]) - (.+)$"
    glossed = names.filter(text.str.extract(gloss, 2).str.head(1).str.to_uppercase() == text.str.head(1))
    last_initial = text.str.extract(r"(\w)\S*$").str.to_uppercase()
    whole = glossed.filter(text.str.extract(gloss).str.contains(last_initial, literal=True))
    names = pl.concat([names, _rewritten(whole, gloss, ["$1"]), _rewritten(glossed, gloss, ["$2"])])
    for pattern, replacements in read_list("rewrites"):
        names = pl.concat([names, _rewritten(names, pattern, replacements)])
    opposites = (_rewritten(names, *line).with_columns(negated=True) for line in read_list("opposites"))
    return pl.concat([names, *opposites]).rechunk()
