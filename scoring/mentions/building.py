"""Builds a release's dictionary, once, into the cache."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from scoring.cache import checksum, derived
from scoring.mentions.entries import LONGEST_ACRONYM, NO_CONCEPT, Encoded, encode
from scoring.mentions.long_forms import can_abbreviate
from scoring.mentions.names import Doubt, Origin, release_names, sought, with_variants
from scoring.mentions.vocabulary import GERUND, Vocabulary
from scoring.mentions.wordlists import FOLDER, read_list
from scoring.terminology import Terminology
from scoring.terminology.concepts import TRADE_NAME_OF

_BLOCK = 200_000  # names encoded at a time
_col = pl.col


def _shorthand(entries: pl.DataFrame, vocabulary: Vocabulary) -> Encoded:
    """Common shorthand, as names of the concepts that bear its long forms."""
    lines = [(short, long) for short, longs in read_list("abbreviations") for long in longs]
    long_forms = encode(pl.DataFrame(lines, schema=["shorthand", "text"], orient="row"), vocabulary).entries
    names = entries.filter(~_col("negated")).join(long_forms.select("shorthand", "key"), on="key")
    names = names.select("concept", "name", origin=Origin.ABBREVIATION.literal, text="shorthand", negated="negated")
    return encode(names, vocabulary)


def _idioms(vocabulary: Vocabulary) -> Encoded:
    names = pl.DataFrame({"text": [phrase for _, phrases in read_list("idioms") for phrase in phrases]})
    concept = pl.lit(NO_CONCEPT, pl.Int32)
    names = names.select(concept=concept, name="text", origin=Origin.IDIOM.literal, text="text", negated=False)
    return encode(names, vocabulary)


def _with_doubts(entries: pl.DataFrame, vocabulary: Vocabulary) -> pl.DataFrame:
    """Notes how far each acronym can be trusted."""

    def among(acronyms: list[str]) -> pl.Expr:
        return _col("exact").is_in(encode(pl.DataFrame({"text": acronyms}), vocabulary).entries["exact"].implode())

    routine = among(dict(read_list("classes"))["routine"])
    several = among([short for short, longs in read_list("abbreviations") if len(longs) > 1])
    reading = pl.struct("exact", "concept")
    usual = reading.is_in(entries.filter(_col("origin") == Origin.ABBREVIATION).select(reading).to_series().implode())
    short = _col("letters") <= pl.when(_col("origin").is_in([Origin.SYNONYM, Origin.RELATED])).then(3).otherwise(2)
    doubt = (
        pl.when(~usual & routine).then(Doubt.UNUSUAL.value)
        .when(several | (~usual & short)).then(Doubt.AMBIGUOUS.value)
        .otherwise(Doubt.NONE.value)
    )  # fmt: skip
    others = entries.filter(~_col("acronym")).with_columns(doubt=Doubt.NONE.value)
    return pl.concat([others, entries.filter("acronym").with_columns(doubt=doubt)]).cast({"doubt": pl.Int8})


def _validated(entries: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """Notes whether a preferred label, or else any name, of an acronym's concept can be its long form.

    An acronym that is itself the label, as many drugs' and genes' are, needs none.
    """
    acronyms = entries.filter("acronym", _col("origin").is_in([Origin.SYNONYM, Origin.RELATED]))
    long_names = names.filter(_col("text").str.len_chars() > LONGEST_ACRONYM)
    tried = acronyms.select("concept", "exact", short="name").join(long_names, on="concept")
    fits = pl.Series(map(can_abbreviate, tried["short"], tried["text"]), dtype=pl.Boolean)
    verdicts = tried.with_columns(fits=fits).group_by("concept", "exact").agg(
        no_label_fits=~(_col("fits") & (_col("origin") == Origin.LABEL)).any(), no_name_fits=~_col("fits").any()
    )  # fmt: skip
    checked = entries.join(verdicts, on=["concept", "exact"], how="left")
    return checked.with_columns(_col("no_label_fits", "no_name_fits").fill_null(False))


def _with_substances(entries: pl.DataFrame, terminology: Terminology, concepts: pl.Series) -> pl.DataFrame:
    """A brand's names go to its active substances. Each substance has a slot, so that all of them are reported."""
    brand, substance = (end.astype(np.int32) for end in terminology.edge_ends)
    trade = (
        pl.DataFrame({"concept": brand, "substance": substance})
        .filter(terminology.edges["type"] == TRADE_NAME_OF, _col("substance").is_in(concepts.implode()))
        .unique()
        .with_columns(slot=(_col("substance").rank().over("concept") - 1).cast(pl.Int16))
    )
    brands = entries.with_columns(slot=pl.lit(0, pl.Int16), brand=_col("concept").is_in(trade["concept"].implode()))
    substances = entries.join(trade, on="concept").with_columns(concept="substance", brand=False)
    return pl.concat([brands, substances.select(brands.columns)])


def _without_activities(entries: pl.DataFrame, concepts: pl.DataFrame) -> pl.DataFrame:
    """Only a finding's name in -ing also stands for its result: a scar is scarring, but a season is not seasoning."""
    others = concepts.filter(~_col("group").is_in(["", "DISO"]))["concept"].implode()
    traits = _col("name_traits")
    return entries.with_columns(pl.when(_col("concept").is_in(others)).then(traits & ~GERUND).otherwise(traits))


def _without_usurpers(entries: pl.DataFrame) -> pl.DataFrame:
    """A rewritten name gives way where the release names another concept with words of the same sense."""
    own = entries.filter(_col("origin") <= Origin.SYNONYM)
    rewritten = entries.filter(_col("origin") == Origin.VARIANT, ~_col("negated"))
    usurpers = rewritten.join(own, on="key", how="semi").join(own, on=["key", "concept"], how="anti")
    return entries.join(usurpers, on=["key", "concept", "origin", "negated"], how="anti")


def _ordinary_words(terminology: Terminology, names: pl.DataFrame) -> pl.Series:
    """The words that the release writes in lower case, which are thus neither acronyms nor misspelt."""
    prose = pl.concat([terminology.concepts["definitions"].explode(empty_as_null=False), names["text"]])
    pieces = prose.str.split(" ").explode(empty_as_null=False).unique()
    return pieces.str.extract(r"^([a-z]+)[.,;]?$").drop_nulls().unique()


def _build(terminology: Terminology, roots: tuple[str, ...], folder: Path) -> None:
    concepts, vocabulary = sought(terminology, roots), Vocabulary()
    names = release_names(concepts)
    variants = with_variants(names)
    parts = [encode(variants.slice(start, _BLOCK), vocabulary) for start in range(0, variants.height + 1, _BLOCK)]
    parts += [_shorthand(pl.concat(part.entries for part in parts), vocabulary), _idioms(vocabulary)]

    entries = _without_activities(_validated(pl.concat(part.entries for part in parts), names), concepts)
    entries = _with_doubts(_with_substances(entries, terminology, concepts["concept"]), vocabulary)
    entries = _without_usurpers(entries).sort(
        "key", "concept", "origin", "negated", "name", "exact", "slot", "name_traits"
    )
    distinct = pl.struct("exact", "concept", "negated", "acronym", "joined", "before", "after").is_first_distinct()
    entries.filter(distinct).write_ipc(folder / "entries.arrow", compression="lz4")
    np.save(folder / "pairs.npy", pl.Series(np.concatenate([part.pairs for part in parts])).unique().to_numpy())
    lemmas = pl.Series(sorted({lemma for part in parts for lemma in part.lemmas}))
    for name, listed in (("lemmas", lemmas), ("ordinary", _ordinary_words(terminology, names))):
        listed.to_frame("word").write_parquet(folder / f"{name}.parquet")


@cache
def _recipe() -> list[str]:
    """A dictionary is rebuilt when any code or word list that shapes it has changed."""
    modules = ("building", "entries", "long_forms", "names", "tokens", "vocabulary", "words")
    return list(map(checksum, [*(FOLDER.parent / f"{name}.py" for name in modules), *sorted(FOLDER.glob("*.txt"))]))


def built_dictionary(terminology: Terminology, roots: tuple[str, ...]) -> Path:
    key = (_recipe(), terminology.checksum, sorted(roots))
    return derived("dictionary", key, lambda folder: _build(terminology, roots, folder))
