"""Names as hashes, sorted for lookup. A release's dictionary is built once and kept on disk."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from scoring.cache import checksum, derived
from scoring.mentions import vocabulary as v
from scoring.mentions import words
from scoring.mentions.arrays import Flags, Hashes, HashFilter, Indices, ranges, running
from scoring.mentions.long_forms import can_abbreviate
from scoring.mentions.names import Doubt, Origin, release_names, sought, with_variants
from scoring.mentions.options import Corrections, plain
from scoring.mentions.spelling import Speller
from scoring.mentions.tokens import Tokens, signatures, tokenize
from scoring.mentions.wordlists import FOLDER, read_list
from scoring.terminology import Terminology
from scoring.terminology.concepts import TRADE_NAME_OF

LONGEST_NAME = 12  # content words
LONGEST_ACRONYM = 6
_BLOCK = 200_000


def pair_hashes(one: Hashes, other: Hashes) -> Hashes:
    """The same in either order."""
    return (one | np.uint64(1)) * (other | np.uint64(1))


@dataclass(frozen=True)
class Encoded:
    entries: pl.DataFrame  # the names' own columns, their signatures, and what `encode` notes about them
    pairs: Hashes  # of any two words that stand in one name
    lemmas: list[str]


def _pairs(tokens: Tokens, members: Indices) -> Hashes:
    anchors = tokens.hashes("anchor", members)
    senses = np.column_stack([anchors, tokens.hashes("sense", members) - anchors]).ravel()
    senses, name = senses[senses != 0], np.repeat(tokens.text[members], 2)[senses != 0]
    found, left = [senses], np.arange(len(senses))
    for distance in range(1, 2 * LONGEST_NAME):
        left = left[left + distance < len(senses)]
        left = left[name[left] == name[left + distance]]
        found.append(pair_hashes(senses[left], senses[left + distance]))
    return pl.Series(np.concatenate(found)).unique().to_numpy()


def encode(names: pl.DataFrame, vocabulary: v.Vocabulary) -> Encoded:
    tokens = tokenize(names["text"], vocabulary)

    def count(flags: Flags) -> Indices:
        return np.diff(running(flags)[tokens.bounds]).astype(np.int64)

    sizes = count(tokens.is_content)
    usable = (sizes > 0) & (sizes <= LONGEST_NAME)
    members = np.flatnonzero(tokens.is_content & usable[tokens.text])
    sizes = sizes[usable]
    first, last = members[np.cumsum(sizes) - sizes], members[np.cumsum(sizes) - 1]
    alone = sizes == 1
    # "In labor" is more than "labor", so the preposition beside a single word has to be in the note too.
    opening, closing = tokens.bounds[:-1][usable], tokens.bounds[1:][usable] - 1
    entries = (
        names.filter(usable)
        .drop("text")
        .with_columns(
            **signatures(tokens, members, sizes),
            size=sizes.astype(np.int8),
            acronym=alone & tokens.has(v.ACRONYM, first) & (tokens.length(first) <= LONGEST_ACRONYM),
            prepositional=count(tokens.has(v.PREPOSITION))[usable] > 0,
            short=alone & (tokens.length(first) <= 2),
            joined=count(tokens.has(v.CONJUNCTION))[usable] > 0,
            before=tokens.hashes("form", opening)
            * (alone & (opening < first) & tokens.has(v.FUNCTION & ~v.ARTICLE, opening)),
            after=tokens.hashes("form", closing) * (alone & (closing > last) & tokens.has(v.FUNCTION, closing)),
        )
    )
    entries = entries.rename({"traits": "name_traits"})
    spelt = tokens.pieces.str.strip_chars().str.to_lowercase().unique().to_list()
    return Encoded(entries, _pairs(tokens, members), spelt)


def _with_abbreviations(entries: pl.DataFrame, vocabulary: v.Vocabulary) -> Encoded:
    """Common shorthand, for the concepts that bear its long forms."""
    lines = [(short, long) for short, longs in read_list("abbreviations") for long in longs]
    long_forms = encode(pl.DataFrame(lines, schema=["shorthand", "text"], orient="row"), vocabulary).entries
    names = entries.filter(~pl.col("negated")).join(long_forms.select("shorthand", "lemmas"), on="lemmas")
    origin = pl.lit(Origin.ABBREVIATION.value, pl.Int8)
    return encode(names.select("concept", "name", origin=origin, text="shorthand", negated="negated"), vocabulary)


def _idioms(vocabulary: v.Vocabulary) -> Encoded:
    phrases = pl.DataFrame({"name": [phrase for _, phrases in read_list("idioms") for phrase in phrases]})
    origin = pl.lit(Origin.IDIOM.value, pl.Int8)
    return encode(
        phrases.select(pl.lit(-1, pl.Int32).alias("concept"), "name", origin=origin, text="name", negated=False),
        vocabulary,
    )


def _with_doubts(entries: pl.DataFrame, vocabulary: v.Vocabulary) -> pl.DataFrame:
    """Notes how far each acronym can be trusted."""
    lines = [(short, len(longs)) for short, longs in read_list("abbreviations")]
    listed = encode(pl.DataFrame(lines, schema=["text", "meanings"], orient="row"), vocabulary).entries
    meanings = pl.col("exact").replace_strict(listed["exact"], listed["meanings"], default=0)
    usual = pl.struct("exact", "concept").is_in(
        entries.filter(pl.col("origin") == Origin.ABBREVIATION)
        .select(pl.struct("exact", "concept"))
        .to_series()
        .implode()
    )
    doubt = (
        pl.when(~usual & (meanings > 0))
        .then(Doubt.UNUSUAL.value)
        .otherwise((meanings > 1) | (~usual & pl.col("short")))
    )
    parts = [
        entries.filter(~pl.col("acronym")).with_columns(doubt=0),
        entries.filter("acronym").with_columns(doubt=doubt),
    ]
    return pl.concat(part.cast({"doubt": pl.Int8}) for part in parts).drop("short")


def _validated(entries: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Notes whether a preferred label, or else any name, of an acronym's concept can be its long form."""
    acronyms = entries.filter("acronym", pl.col("origin") < Origin.VARIANT).select("concept", "exact", short="name")
    tried = acronyms.join(names.filter(pl.col("text").str.len_chars() > LONGEST_ACRONYM), on="concept")
    fits = pl.Series(map(can_abbreviate, tried["short"], tried["text"]), dtype=pl.Boolean)
    verdicts = (
        tried.with_columns(fits=fits)
        .group_by("concept", "exact")
        .agg(
            no_label_fits=~(pl.col("fits") & (pl.col("origin") == Origin.LABEL)).any(),
            no_name_fits=~pl.col("fits").any(),
        )
    )
    checked = entries.join(verdicts, on=["concept", "exact"], how="left", maintain_order="left")
    return checked.with_columns(pl.col("no_label_fits", "no_name_fits").fill_null(False))


def _with_substances(entries: pl.DataFrame, terminology: Terminology, concepts: pl.Series) -> pl.DataFrame:
    """A brand's names go to its active substances. Each substance has a slot, so that all of them are reported."""
    brand, substance = (end.astype(np.int32) for end in terminology.edge_ends)
    trade = (
        pl.DataFrame({"concept": brand, "substance": substance})
        .filter(terminology.edges["type"] == TRADE_NAME_OF, pl.col("substance").is_in(concepts.implode()))
        .unique()
        .with_columns(slot=(pl.col("substance").rank().over("concept") - 1).cast(pl.Int16))
    )
    brands = entries.with_columns(slot=pl.lit(0, pl.Int16), brand=pl.col("concept").is_in(trade["concept"].implode()))
    substances = entries.join(trade, on="concept").with_columns(concept="substance", brand=False)
    return pl.concat([brands, substances.select(brands.columns)])


def _build(terminology: Terminology, roots: tuple[str, ...], folder: Path) -> None:
    concepts, vocabulary = sought(terminology, roots), v.Vocabulary()
    names = release_names(concepts)
    variants = with_variants(names)
    parts = [encode(variants.slice(start, _BLOCK), vocabulary) for start in range(0, variants.height + 1, _BLOCK)]
    parts.append(_with_abbreviations(pl.concat(part.entries for part in parts), vocabulary))
    parts.append(_idioms(vocabulary))
    entries = _with_substances(
        _validated(pl.concat(part.entries for part in parts), names), terminology, concepts["concept"]
    )
    entries = (
        _with_doubts(entries, vocabulary)
        .sort("key", "concept", "origin", "negated", "name", "exact")
        .filter(pl.struct("exact", "concept", "negated", "acronym").is_first_distinct())
    )
    entries.write_ipc(folder / "entries.arrow", compression="lz4")
    np.save(folder / "pairs.npy", pl.Series(np.concatenate([part.pairs for part in parts])).unique().to_numpy())

    spelt = {word for part in parts for word in part.lemmas}
    pl.DataFrame(
        {"word": sorted({words.lemma(words.form(word)) for word in spelt})}, schema={"word": pl.String}
    ).write_parquet(folder / "lemmas.parquet")
    prose = pl.concat([terminology.concepts["definitions"].explode(empty_as_null=False), names["text"]])
    ordinary = prose.str.split(" ").explode(empty_as_null=False).unique().str.extract(r"^([a-z]+)[.,;]?$").drop_nulls()
    ordinary.unique().to_frame("word").write_parquet(folder / "ordinary.parquet")


@cache
def _recipe() -> list[str]:
    """A dictionary is rebuilt when any code or word list that shapes it has changed."""
    modules = ("dictionary", "names", "tokens", "vocabulary", "words", "long_forms")
    return [
        checksum(file) for file in (*(FOLDER.parent / f"{name}.py" for name in modules), *sorted(FOLDER.glob("*.txt")))
    ]


class Dictionary:
    """A release's names and a project's corrections. A stop phrase is an entry whose concept is -1."""

    def __init__(self, terminology: Terminology, roots: tuple[str, ...], corrections: Corrections, mend: bool) -> None:
        key = (_recipe(), terminology.checksum, sorted(roots))
        folder = derived("dictionary", key, lambda into: _build(terminology, roots, into))
        entries, pairs = pl.read_ipc(folder / "entries.arrow"), np.load(folder / "pairs.npy")
        lemmas, ordinary = (
            pl.read_parquet(folder / f"{name}.parquet")["word"].to_list() for name in ("lemmas", "ordinary")
        )

        stopped = terminology.concepts["code"].is_in(list(corrections.stop_codes)).to_numpy()
        entries = (
            entries.filter(~np.append(stopped, False)[entries["concept"].to_numpy()]) if stopped.any() else entries
        )
        added = encode(_correction_names(terminology, roots, corrections), v.Vocabulary())
        if added.entries.height:
            extra = added.entries.with_columns(
                no_label_fits=False, no_name_fits=False, brand=False, doubt=pl.lit(0, pl.Int8)
            )
            entries = entries.merge_sorted(extra.select(entries.columns).sort("key", maintain_order=True), "key")
        lemmas += [words.lemma(words.form(word)) for word in added.lemmas]

        self.entries = entries.rechunk()
        self.vocabulary = v.Vocabulary(Speller(lemmas, ordinary) if mend else None)
        self._keys = self.entries["key"].to_numpy()
        self.keys = HashFilter(self._keys)
        self.pairs = HashFilter(np.concatenate([pairs, added.pairs]))  # holds single words too
        shared = self.entries.filter(
            pl.col("concept") >= 0, pl.col("concept").min().over("key") != pl.col("concept").max().over("key")
        )
        self.contested = np.zeros(len(terminology), dtype=np.bool_)  # concepts that share a name with another
        self.contested[shared["concept"].append(self.entries.filter(pl.col("doubt") > 0)["concept"]).to_numpy()] = True

    def look_up(self, keys: Hashes) -> tuple[Indices, Indices]:
        """Every entry under each key, as (which key, entry)."""
        order = np.argsort(keys)  # a sorted search is several times faster in a large dictionary
        which, rows = ranges(*(np.searchsorted(self._keys, keys[order], side) for side in ("left", "right")))
        return order[which], rows


def _correction_names(terminology: Terminology, roots: tuple[str, ...], corrections: Corrections) -> pl.DataFrame:
    """Aliases of concepts that this run does not look for are left out."""
    scope = terminology.scope(roots) if corrections.aliases else np.zeros(0, dtype=np.bool_)
    known = [alias for alias in dict.fromkeys(corrections.aliases) if alias.code in terminology]
    positions = terminology.positions([alias.code for alias in known]).tolist() if known else []
    rows = [(at, alias.phrase, alias.negated) for at, alias in zip(positions, known, strict=True) if scope[at]]
    rows += [(-1, phrase, False) for phrase in corrections.stop_phrases]
    names = pl.DataFrame(rows, schema={"concept": pl.Int32, "name": pl.String, "negated": pl.Boolean}, orient="row")
    return names.with_columns(
        text="name",
        origin=pl.lit(Origin.ALIAS.value, pl.Int8),
        slot=pl.int_range(pl.len(), dtype=pl.Int16).over(pl.col("name").map_elements(plain, pl.String)),
    )
