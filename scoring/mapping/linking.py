"""Evidence for linking an item to a category of the ICF, where the item is an instance of it and rarely its synonym."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.embeddings import Vectors
from scoring.mapping import texts
from scoring.mapping.evidence import Evidence
from scoring.mapping.families import is_framing, topics
from scoring.mapping.lexical import Scores, WordIndex
from scoring.mapping.vectors import Embed, unit
from scoring.mapping.words import tidy, word_list
from scoring.progress import Progress
from scoring.terminology import Terminology

CANDIDATES = 60
BLOCK = 256
# How far a match with each kind of text is trusted.
TRUST = {"everyday term": 0.97, "related name": 0.95, "inclusion": 0.95, "cross-reference": 0.9, "definition": 0.95}


def applies(target: Terminology) -> bool:
    return (
        target.info.prefix == "ICF" or target.concepts["code"].str.contains(r"^[bsde]\d{3,5}$").sum() > len(target) / 2
    )


def _own_wording(wordings: pl.Series, topic: list[str]) -> list[str]:
    """Each wording without the sentences that it shares with several other topics, such as coding instructions."""
    split = pl.col("text").str.replace_all(r"([.?]\"?) +([A-Z\-])", "$1\n$2").str.split("\n")
    sentences = pl.DataFrame({"text": wordings, "topic": topic}).with_row_index().with_columns(split)
    own = sentences.explode("text", empty_as_null=False).with_columns(own=pl.col("topic").n_unique().over("text") <= 3)
    joined = own.group_by("index", maintain_order=True).agg(pl.col("text").filter("own").str.join(" "))
    return [": ".join(parts)[-texts.MAX_CHARACTERS :] for parts in topics(joined["text"].to_list())]


def _views(items: pl.DataFrame, target_texts: pl.Series) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each item's topic, wording and answers; and, as a long frame, the parts of its topic and its synonyms."""
    fuller = pl.when(pl.col("wording") != "").then("wording").otherwise(pl.col("definitions").list.first())
    plain = items.select(tidy(pl.col("label")), wording=tidy(fuller.fill_null("")))
    expand = texts.expander(target_texts, plain["wording"])
    parts = topics([expand(label) for label in plain["label"]])
    topic = [": ".join(pieces) for pieces in parts]
    worded = _own_wording(plain["wording"], topic)
    answers = [
        "; ".join(a["text"] for a in listed if a["code"].isalnum() and not is_framing(a["text"]))
        for listed in items["answers"].to_list()
    ]
    views = pl.DataFrame(
        {
            "topic": topic,
            "wording": [f"{short}. {long}" if long else short for long, short in zip(worded, topic, strict=True)],
            "answers": [f"{short}: {long}"[:200].rstrip(": ") for long, short in zip(answers, topic, strict=True)],
            "section": items["section"].str.replace(r"^\w{1,3}: ", ""),
        }
    )
    pieces = items.select(pl.int_range(pl.len()).alias("concept"), text=pl.concat_list(pl.Series(parts), "synonyms"))
    return views, pieces.explode("text", empty_as_null=False)


def _starts(owners: pl.Series) -> NDArray[np.int64]:
    return np.flatnonzero(owners.is_first_distinct().to_numpy())


class Categories:
    """The target's categories, with the texts and vectors that stand for them."""

    def __init__(self, target: Terminology, embed: Embed) -> None:
        names = texts.names(target.concepts)
        self.texts = texts.cleaned(names, texts.everyday_names(names), texts.descriptions(target.concepts))
        self.starts = _starts(self.texts["concept"])
        self.trust = self.texts["kind"].replace_strict(TRUST, default=1.0).to_numpy().astype(np.float32)
        self.vectors = embed(self.texts["text"].str.to_lowercase().to_list())
        self.centres = unit(np.add.reduceat(self.vectors, self.starts))
        self.hierarchy = target.hierarchy
        self.below = target.hierarchy.ancestors.T.tocsr()
        self.branches = unit(self.below.astype(np.bool_).astype(np.float32) @ self.centres)

    def best(self, scores: Scores) -> Scores:
        """From a score per text to the best score per category."""
        return np.maximum.reduceat(scores * self.trust, self.starts, axis=1)


def traits(target: Terminology, categories: Categories) -> dict[str, Scores]:
    code = target.concepts["code"]
    kinds = categories.texts.group_by("concept", maintain_order=True).agg((pl.col("kind") == "everyday term").any())
    found = {
        "structure": code.str.starts_with("s"),
        "environment": code.str.starts_with("e"),
        "activity": code.str.starts_with("d"),
        "grouping": ~code.str.contains(r"^.\d{3,}$"),
        "second_level": code.str.contains(r"^.\d{3}$"),
        "fourth_level": code.str.contains(r"^.\d{5}$"),
        "residual": target.concepts["residual"],
        "everyday": kinds["kind"],
    }
    return {name: values.to_numpy().astype(np.float32) for name, values in found.items()}


def compare(
    source: Terminology,
    items: pl.DataFrame,
    target: Terminology,
    allowed: NDArray[np.bool_],
    candidates: int,
    embed: Embed,
    progress: Progress,
) -> Evidence:
    categories = Categories(target, embed)
    views, parts = _views(items, categories.texts["text"])
    vectors = {name: embed(views[name].to_list()) for name in views.columns}
    part_vectors = embed(parts["text"].to_list())
    part_starts = np.r_[_starts(parts["concept"]), len(parts)]
    count = len(items)
    words = WordIndex(pl.concat([views["topic"], views["wording"]]), categories.texts["text"])
    fixed = traits(target, categories)
    whole = unit(vectors["topic"] + vectors["wording"])
    parents = target.hierarchy.parents.astype(np.float32)
    chapter_names, chapter = np.unique(target.concepts["code"].str.head(2).to_numpy(), return_inverse=True)
    frames = []
    for start in range(0, count, BLOCK):
        progress("Comparing items with categories", start / count)
        rows = np.arange(start, min(start + BLOCK, count))
        s = {}
        meaning = vectors["topic"][rows] @ categories.vectors.T
        s["topic"] = categories.best(meaning)
        s["title"] = meaning[:, categories.starts]
        for name in ("wording", "answers"):
            s[name] = categories.best(vectors[name][rows] @ categories.vectors.T)
        spans = part_starts[rows[0] : rows[-1] + 2]
        by_part = categories.best(part_vectors[spans[0] : spans[-1]] @ categories.vectors.T)
        s["part"] = np.maximum.reduceat(by_part, spans[:-1] - spans[0])
        s["last_part"] = by_part[spans[1:] - spans[0] - 1]
        s["centre"] = whole[rows] @ categories.centres.T
        s["branch"] = whole[rows] @ categories.branches.T
        s["section"] = (
            vectors["section"][rows] @ categories.branches.T * (views["section"][rows] != "").to_numpy()[:, None]
        )
        for name, offset in (("wording", count), ("topic", 0)):
            shared = words.overlap(rows + offset).toarray()
            cosine = np.minimum(shared / words.query_lengths[rows + offset, None] / words.passage_lengths, 1)
            s[f"{name}_words"] = categories.best(cosine)
            held = np.minimum(shared / words.passage_lengths**2, 1)
            s[f"{name}_phrase"] = categories.best(held**3 * np.minimum(words.passage_lengths, 1))
        first = 0.3 * (s["topic"] + s["wording"] + s["centre"]) + 0.1 * (
            s["topic_words"] + s["wording_words"] + s["part"]
        )
        s["first"] = first
        s["parent"] = np.where(
            np.diff(parents.indptr) > 0, first @ parents.T / np.maximum(np.diff(parents.indptr), 1), first
        )
        s["below"] = np.maximum.reduceat(first[:, categories.below.indices], categories.below.indptr[:-1], axis=1)
        mass = np.exp(12 * (first - first.max(axis=1, keepdims=True))) * allowed
        mass /= mass.sum(axis=1, keepdims=True)
        s["chapter"] = (mass @ np.eye(len(chapter_names), dtype=np.float32)[chapter])[:, chapter]
        usable = np.flatnonzero(allowed)
        pre = first + 0.08 * fixed["everyday"]
        kept = usable[np.argsort(-pre[:, usable], axis=1, kind="stable")[:, :candidates]]
        columns = {name: np.take_along_axis(values, kept, 1).ravel().astype(np.float32) for name, values in s.items()}
        columns |= {name: values[kept].ravel() for name, values in fixed.items()}
        frames.append(pl.DataFrame({"item": np.repeat(rows, kept.shape[1]), "target": kept.ravel(), **columns}))
    about = {}
    for reason, examples in word_list("unlinkable").items():
        seeds = embed(examples.split("; "))
        about[reason] = (vectors["topic"] @ seeds.T).max(axis=1)
        about[reason + "_part"] = np.maximum.reduceat((part_vectors @ seeds.T).max(axis=1), part_starts[:-1])
        about[reason + "_centre"] = vectors["topic"] @ unit(seeds.mean(axis=0, keepdims=True))[0]
        about[reason + "_section"] = (vectors["section"] @ seeds.T).max(axis=1) * (views["section"] != "").to_numpy()
    return Evidence(
        pl.concat(frames).with_columns(why=pl.lit("Similar in meaning")),
        views.with_columns(**about, reason=pl.lit("nc")),
        whole,
    )
