"""Evidence for linking an item to a category of the ICF, of which it is an instance and rarely a synonym."""

import numpy as np
import polars as pl

from scoring.mapping import texts
from scoring.mapping.evidence import FAINT, Evidence, Route, Search
from scoring.mapping.items import views
from scoring.mapping.lexical import Scores, WordIndex
from scoring.mapping.vectors import Embed, unit
from scoring.mapping.words import word_list
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

BLOCK = 256
CATCH_ALL = r"(?i)\bnone of (the )?(above|these)\b"  # the last box of a checklist, which has no topic of its own
INDEPENDENT = ("detail", "wording", "centre", "branch", "topic_words", "phrase")  # whose agreement is a signal
TRUST = {"everyday term": 0.97, "related name": 0.95, "inclusion": 0.95, "definition": 0.95, "example": 0.9}


def applies(target: Terminology) -> bool:
    """Whether the target is the ICF, or a table of its codes."""
    coded = target.concepts["code"].str.contains(r"^[bsde]\d{3,5}$")
    return target.info.prefix == "ICF" or coded.sum() > len(target) / 2


class Categories:
    """The target's categories, with the texts and vectors that stand for them."""

    def __init__(self, target: Terminology, embed: Embed) -> None:
        concepts, names = target.concepts, texts.names(target.concepts)
        self.texts = texts.cleaned(
            names, texts.everyday_names(names), texts.inclusions(concepts), texts.definitions(concepts)
        )
        self.starts = texts.starts(self.texts)
        self.trust = self.texts["kind"].replace_strict(TRUST, default=1.0).to_numpy().astype(np.float32)
        self.vectors = embed(self.texts["text"].str.to_lowercase().to_list())
        self.centres = unit(np.add.reduceat(self.vectors, self.starts))
        self._parents = target.hierarchy.parents.astype(np.float32)
        self._below = target.hierarchy.ancestors.T.tocsr()
        self.branches = unit(self._below.sign().astype(np.float32) @ self.centres)
        self.traits = concepts.select(
            structure=pl.col("code").str.starts_with("s"),
            grouping=~pl.col("code").str.contains(r"^.\d{3,}$"),
            fourth_level=pl.col("code").str.contains(r"^.\d{5}$"),
            divided=np.diff(self._below.indptr) > 1,
            everyday=np.logical_or.reduceat((self.texts["kind"] == "everyday term").to_numpy(), self.starts),
        )

    def best(self, scores: Scores) -> Scores:
        """From a score per text to the best score per category."""
        return np.maximum.reduceat(scores * self.trust, self.starts, axis=1)

    def relatives(self, scores: Scores) -> dict[str, Scores]:
        """The mean score of each category's parents (its own, at the top), and the best at or below it."""
        count = np.diff(self._parents.indptr)
        return {
            "parent": np.where(count > 0, scores @ self._parents.T / count.clip(min=1), scores),
            "below": np.maximum.reduceat(scores[:, self._below.indices], self._below.indptr[:-1], axis=1),
        }

    def best_texts(self, scores: Scores, categories: Positions) -> Positions:
        """For each row's `categories`, the text with the best score."""
        scores, count = scores * self.trust, len(self.texts)
        is_best = scores == np.maximum.reduceat(scores, self.starts, axis=1)[:, self.texts["concept"].to_numpy()]
        first = np.minimum.reduceat(np.where(is_best, np.arange(count, dtype=np.int32), count), self.starts, axis=1)
        return np.take_along_axis(first, categories, axis=1)


class Comparison:
    """Items set against categories, by meaning and by words."""

    def __init__(self, items: pl.DataFrame, categories: Categories, embed: Embed) -> None:
        self.categories, self.views = categories, views(items, categories.texts["text"])
        columns = [self.views[name] for name in ("topic", "detail", "wording", "answers", "section")]
        every = pl.concat([*columns, self.views["parts"].explode(empty_as_null=False)])
        embedded = embed(every.to_list()) * (every != "").to_numpy()[:, None]  # at once, since many texts recur
        *whole, self._parts = np.split(embedded, len(items) * np.arange(1, len(columns) + 1))
        self.vectors = {column.name: vectors for column, vectors in zip(columns, whole, strict=True)}
        self.vectors["answers"] = unit(self.vectors["topic"] + 0.6 * self.vectors["answers"])
        self.whole = unit(self.vectors["topic"] + self.vectors["detail"] + self.vectors["wording"])
        self._part_bounds = np.r_[0, self.views["parts"].list.len().cum_sum().to_numpy()]
        self._words = WordIndex(pl.concat([self.views["topic"], self.views["wording"]]), categories.texts["text"])
        self._vocabularies = texts.by_concept(categories.texts, self._words.passages, len(categories.starts))

    def signals(self, rows: Positions) -> tuple[dict[str, Scores], Scores]:
        """An item-by-category matrix for each signal, and how near each single text is, to explain them by."""
        categories, words = self.categories, self._words
        meaning = {
            name: self.vectors[name][rows] @ categories.vectors.T for name in ("topic", "detail", "wording", "answers")
        }
        found = {name: categories.best(cosines) for name, cosines in meaning.items()}
        bounds = self._part_bounds[rows[0] : rows[-1] + 2]
        by_part = categories.best(self._parts[bounds[0] : bounds[-1]] @ categories.vectors.T)
        found["part"] = np.maximum.reduceat(by_part, bounds[:-1] - bounds[0])
        found["centre"] = self.whole[rows] @ categories.centres.T
        found["branch"] = self.whole[rows] @ categories.branches.T
        found["heading"] = self.vectors["section"][rows] @ categories.branches.T
        found["title"] = ((meaning["detail"][:, categories.starts] - 0.6) / 0.4).clip(0, 1)

        topic_words = words.cosines(rows).toarray().clip(max=1)
        found["topic_words"] = categories.best(topic_words)
        found["wording_words"] = categories.best(words.cosines(rows + len(self.views)).toarray().clip(max=1))
        quoted = (words.overlap(rows + len(self.views)).toarray() / words.passage_lengths**2).clip(max=1)
        found["phrase"] = categories.best(quoted**3 * words.passage_lengths.clip(max=1))
        known = (words.queries[rows].power(2) @ self._vocabularies.T).toarray()
        found["covered"] = known / words.query_lengths[rows, None] ** 2
        return found, (meaning["topic"] + meaning["wording"] + topic_words) / 3


def _doubts(comparison: Comparison, embed: Embed) -> pl.DataFrame:
    """How like each item is to the things that the ICF leaves out, and the no-map reason that this suggests."""
    topic, section = comparison.vectors["topic"], comparison.vectors["section"]
    typical = {reason: embed(examples.split("; ")) for reason, examples in word_list("unlinkable").items()}
    nearest = np.stack([(topic @ examples.T).max(axis=1) for examples in typical.values()])
    headed = {reason: (section @ examples.T).max(axis=1) for reason, examples in typical.items()}
    likeliest = pl.Series(list(typical)).gather((nearest + 0.3 * np.stack(list(headed.values()))).argmax(axis=0))
    centres = {f"{reason}_centre": topic @ unit(typical[reason].mean(axis=0)[None])[0] for reason in ("hc", "nc")}
    # Instruments keep like items together, so a list of diagnoses shows in an item's neighbours too.
    around = pl.col("hc_centre").rolling_mean(9, center=True, min_samples=1).over(comparison.views["section"])
    catch_all = comparison.views["topic"].str.contains(CATCH_ALL)
    return pl.DataFrame({"unlinkable_example": nearest.max(axis=0), **centres}).with_columns(
        hc_centre_around=around,
        hc_heading=((headed["hc"] - 0.5) / 0.2).clip(0, 1),
        catch_all=catch_all,
        remote=True,
        reason=pl.when((pl.col("unlinkable_example") < 0.35) | catch_all).then(pl.lit("nc")).otherwise(likeliest),
    )


def _why() -> pl.Expr:
    verb = (
        pl.when(pl.col("nearness") >= 0.75).then(pl.lit("Matches"))
        .when(pl.col("nearness") >= FAINT).then(pl.lit("Resembles"))
        .otherwise(pl.lit("Is only faintly like"))
    )  # fmt: skip
    return pl.format("{} the {} “{}”", verb, pl.col("kind").replace("label", "title"), texts.shortened(pl.col("text")))


def compare(search: Search) -> Evidence:
    """Every item is scored against every category, and its best are kept."""
    items, embed = search.items, search.embed
    categories = Categories(search.target, embed)
    comparison, usable, frames = Comparison(items, categories, embed), np.flatnonzero(search.allowed), []
    for start in range(0, len(items), BLOCK):
        search.progress("Comparing items with categories", start / len(items))
        rows = np.arange(start, min(start + BLOCK, len(items)))
        found, nearness = comparison.signals(rows)
        rough = np.float32(0.3) * (found["topic"] + found["wording"] + found["centre"])
        rough += 0.1 * (found["part"] + found["topic_words"] + found["wording_words"])
        found |= categories.relatives(rough)
        rough += 0.08 * categories.traits["everyday"].to_numpy()
        kept = usable[np.argsort(-rough[:, usable], axis=1, kind="stable")[:, : search.candidates]]
        quoted = categories.best_texts(nearness, kept)
        columns = {name: np.take_along_axis(values, kept, 1).ravel() for name, values in found.items()}
        pairs = pl.DataFrame({"item": rows.repeat(kept.shape[1]), "target": kept.ravel(), **columns})
        reasons = categories.texts[quoted.ravel()].with_columns(
            nearness=np.take_along_axis(nearness, quoted, 1).ravel()
        )
        frames.append(pairs.hstack(categories.traits[kept.ravel()]).hstack(reasons.select(why=_why())))
    leads = (pl.col(name) == pl.col(name).max().over("item") for name in INDEPENDENT)
    pairs = pl.concat(frames).with_columns(agreement=pl.mean_horizontal(leads))
    return Evidence(pairs, _doubts(comparison, embed), comparison.whole)


# Siblings err together, so sure rows cannot carry doubtful ones.
ROUTE = Route("linking", compare, candidates=60, confident_from=0.9, confident_mean=0.92)
