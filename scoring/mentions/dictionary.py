"""A release's names and a project's corrections, as hashes sorted for lookup."""

import numpy as np
import polars as pl

from scoring.mentions.arrays import Hashes, HashFilter, Indices, ranges
from scoring.mentions.building import built_dictionary
from scoring.mentions.entries import NO_CONCEPT, encode
from scoring.mentions.names import Doubt, Origin, codes_under
from scoring.mentions.options import Corrections, MentionOptions, plain
from scoring.mentions.spelling import Speller
from scoring.mentions.vocabulary import Vocabulary
from scoring.terminology import Terminology

_col = pl.col


def _correction_names(terminology: Terminology, roots: tuple[str, ...], corrections: Corrections) -> pl.DataFrame:
    """Aliases of concepts that this run does not look for are left out. Each code of a phrase has its own slot."""
    schema = pl.Schema({"name": pl.String, "phrase": pl.String, "code": pl.String, "negated": pl.Boolean})
    rows = [(alias.phrase, plain(alias.phrase), alias.code, alias.negated) for alias in corrections.aliases]
    aliases = (
        pl.DataFrame(rows, schema, orient="row")
        .join(codes_under(terminology, roots), on="code", maintain_order="left")
        .select("name", "negated", "concept", slot=(_col("concept").rank("dense").over("phrase") - 1).cast(pl.Int16))
    )
    stops = pl.DataFrame(
        [(phrase, False, NO_CONCEPT, 0) for phrase in corrections.stop_phrases], aliases.schema, orient="row"
    )
    return pl.concat([aliases, stops]).with_columns(
        text="name",
        origin=Origin.ALIAS.literal,
        doubt=pl.lit(Doubt.NONE.value, pl.Int8),
        **dict.fromkeys(("brand", "no_label_fits", "no_name_fits"), False),
    )


class Dictionary:
    def __init__(self, terminology: Terminology, options: MentionOptions, corrections: Corrections) -> None:
        folder = built_dictionary(terminology, options.roots)
        lemmas, ordinary = (pl.read_parquet(folder / f"{name}.parquet")["word"] for name in ("lemmas", "ordinary"))
        stopped = terminology.concepts["code"].is_in(list(corrections.stop_codes)).arg_true().cast(pl.Int32)
        entries = pl.read_ipc(folder / "entries.arrow").filter(~_col("concept").is_in(stopped.implode()))
        added = encode(_correction_names(terminology, options.roots, corrections), Vocabulary())
        extra = added.entries.select(entries.columns).sort("key", maintain_order=True)

        self.entries = entries.merge_sorted(extra, "key").rechunk()
        self._keys = self.entries["key"].to_numpy()
        self.keys = HashFilter(self._keys)
        self.pairs = HashFilter(np.concatenate([np.load(folder / "pairs.npy"), added.pairs]))
        speller = None if options.paper else Speller([*lemmas, *added.lemmas], ordinary)
        self.vocabulary = Vocabulary(speller)

        # The concepts that may ever need disambiguating: those that share a name, or have an acronym in doubt.
        concept = self.entries["concept"].to_numpy()
        shared = np.flatnonzero((np.diff(self._keys) == 0) & (np.diff(concept) != 0))
        contested = concept[np.concatenate([shared, shared + 1, np.flatnonzero(self.entries["doubt"])])]
        self.contested = np.bincount(contested[contested != NO_CONCEPT], minlength=len(terminology)) > 0

    def look_up(self, keys: Hashes) -> tuple[Indices, Indices]:
        """Every entry under each key, as (which key, entry)."""
        order = np.argsort(keys, kind="stable")  # a sorted search is several times faster in a large dictionary
        which, rows = ranges(*(np.searchsorted(self._keys, keys[order], side) for side in ("left", "right")))
        return order[which], rows
