"""The texts that stand for a concept when it is compared with another."""

import numpy as np
import polars as pl

from scoring.mapping.lexical import Matrix
from scoring.mapping.words import Expander, tidy, word_list
from scoring.terminology.hierarchy import Positions

MAX_CHARACTERS = 400
VOCABULARY = 30_000
_NAME_FIELDS = {"preferred": "synonym", "synonyms": "synonym", "related_names": "related name"}
_EXAMPLE_BREAK = r"(?i);|,? (such as|including|as in|for example|e\.g\.)( in| when| by)?,? "


def _listed(concepts: pl.DataFrame, texts: pl.Expr, kind: str) -> pl.DataFrame:
    rows = concepts.select(pl.int_range(pl.len()).alias("concept"), kind=pl.lit(kind), text=texts)
    return rows.explode("text", empty_as_null=False)


def cleaned(*frames: pl.DataFrame) -> pl.DataFrame:
    """Frames of `concept`, `kind` and `text` as one, in concept order. A repeated text keeps its first kind."""
    texts = pl.concat(frames).with_columns(tidy(pl.col("text").str.slice(0, MAX_CHARACTERS)))
    first = pl.struct("concept", pl.col("text").str.to_lowercase()).is_first_distinct()
    return texts.filter(first, (pl.col("text") != "") | (pl.col("kind") == "label")).sort(
        "concept", maintain_order=True
    )


def starts(texts: pl.DataFrame) -> Positions:
    """The first row of each concept."""
    return np.flatnonzero(texts["concept"].is_first_distinct().to_numpy())


def names(concepts: pl.DataFrame) -> pl.DataFrame:
    """Every name of every concept (a row number), its label first."""
    others = pl.concat(_listed(concepts, pl.col(field), kind) for field, kind in _NAME_FIELDS.items())
    tag = " (" + concepts["tag"].gather(others["concept"]) + ")"
    untagged = others.with_columns(pl.col("text").str.strip_suffix(tag))
    return cleaned(_listed(concepts, pl.concat_list("label"), "label"), untagged)


def everyday_names(known: pl.DataFrame) -> pl.DataFrame:
    """The everyday words for those of the `known` names that the word list holds."""
    terms = word_list("everyday")
    listed = pl.DataFrame({"formal": list(terms), "text": [words.split("; ") for words in terms.values()]})
    found = known.select("concept", formal=pl.col("text").str.to_lowercase()).join(
        listed, on="formal", maintain_order="left"
    )
    return found.select("concept", kind=pl.lit("everyday term"), text="text").explode("text", empty_as_null=False)


def _phrases(texts: pl.DataFrame) -> pl.DataFrame:
    split = pl.col("text").str.replace_all(_EXAMPLE_BREAK, "\n").str.split("\n")
    phrases = texts.with_columns(split).explode("text", empty_as_null=False)
    return phrases.filter(~pl.col("text").str.contains(r"(?i)^\s*(impairments?|functions?)\s*$"))


def inclusions(concepts: pl.DataFrame) -> pl.DataFrame:
    """Inclusions, a phrase at a time. An exclusion such as "dizziness (b2401)" is one of each code that it names."""
    listed = _listed(concepts, pl.col("exclusions"), "inclusion")
    excluded = _phrases(listed.with_columns(pl.col("text").str.replace_all(r"\)\s*,", ");")))
    pointed = excluded.select("kind", pl.col("text").str.extract_groups(r"^(?<text>.*?)\s*\((?<code>[^()]+)\)[\s.]*$"))
    each = pointed.unnest("text").with_columns(pl.col("code").str.extract_all(r"[^\s,]+"))
    codes = concepts.select("code", concept=pl.int_range(pl.len()))
    redirected = each.explode("code", empty_as_null=False).join(codes, on="code", maintain_order="left")
    redirected = redirected.select("concept", "kind", "text")
    return pl.concat([_phrases(_listed(concepts, pl.col("inclusions"), "inclusion")), redirected])


def definitions(concepts: pl.DataFrame) -> pl.DataFrame:
    """Each definition whole, and the examples that it ends with on their own."""
    whole = _listed(concepts, pl.col("definitions"), "definition")
    examples = pl.col("text").str.extract(r"(?i)\b(?:such as|for example),? (?:in |when |by )?(.+)")
    return pl.concat([whole, whole.with_columns(examples, kind=pl.lit("example")).drop_nulls()])


def by_concept(texts: pl.DataFrame, stems: Matrix, size: int) -> Matrix:
    """From the stems of each text to those of each of `size` concepts."""
    owners = (texts["concept"].to_numpy(), np.arange(len(texts)))
    counts = Matrix((np.ones(len(texts), np.float32), owners), (size, len(texts))) @ stems
    return Matrix(counts.sign())


def shortened(text: pl.Expr) -> pl.Expr:
    """Cut at a word, to be quoted in a reason."""
    return pl.when(text.str.len_chars() > 100).then(text.str.head(100).str.replace(r"[\s,;]*\S*$", "…")).otherwise(text)


def expander(*texts: pl.Series) -> Expander:
    """An expander that knows the commonest words of `texts`."""
    words = pl.concat(texts).rename("word").str.to_lowercase().str.extract_all(r"\pL{4,}").explode(empty_as_null=False)
    counted = words.value_counts().sort("count", "word", descending=True)
    return Expander(counted["word"].head(VOCABULARY))
