"""What decisions say about the undecided items: like items tend to get like targets."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from scoring.embeddings import Vectors
from scoring.mapping.evidence import Evidence
from scoring.mapping.options import Feedback
from scoring.terminology import Terminology

NEIGHBOURS = 12
UNLIKE = 0.3  # the cosine below which two items tell nothing about each other
SIGNALS = ("voted", "corrected", "sibling", "used", "used_in_section", "passed_over", "refused")


def _neighbours(evidence: Evidence, decided: pl.Series) -> pl.DataFrame:
    """Each item's nearest `decided` items, with a `likeness` from 0 to 1. Siblings are alike by definition."""
    others = decided.unique().sort().to_numpy()
    family, count = evidence.items["family"].to_numpy(), min(NEIGHBOURS, len(others))
    frames = [pl.DataFrame(schema={"item": pl.Int64, "other": pl.Int64, "likeness": pl.Float32, "kin": pl.Boolean})]
    theirs = evidence.vectors[others].T
    for start in range(0, len(family) if count else 0, 1000):
        rows = np.arange(start, min(start + 1000, len(family)))
        kin = family[rows, None] == family[others]
        cosines: Vectors = np.where(kin, 1, evidence.vectors[rows] @ theirs)
        cosines[rows[:, None] == others] = 0
        nearest = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
        likeness = ((np.take_along_axis(cosines, nearest, 1) - UNLIKE) / (1 - UNLIKE)).clip(0, 1) ** 2
        columns = {"other": others[nearest], "likeness": likeness, "kin": np.take_along_axis(kin, nearest, 1)}
        frames.append(pl.DataFrame({"item": rows.repeat(count)} | {k: v.ravel() for k, v in columns.items()}))
    return pl.concat(frames, how="vertical_relaxed").filter(pl.col("likeness") > 0)


class Decisions:
    """Feedback as row numbers and positions. `evidence.items` names each item's `code`, `family` and `section`."""

    def __init__(self, evidence: Evidence, target: Terminology, feedback: Feedback) -> None:
        self._evidence = evidence
        self._items = evidence.items.select("code", "section", item=pl.int_range(pl.len()))
        self.approved, self.rejected = (self._pairs(pairs, target) for pairs in (feedback.approved, feedback.rejected))
        no_maps = pl.DataFrame(list(feedback.no_maps), {"code": pl.String, "reason": pl.String}, orient="row")
        self.no_maps = no_maps.join(self._items, on="code", maintain_order="left")

    def _pairs(self, pairs: Sequence[tuple[str, str]], target: Terminology) -> pl.DataFrame:
        columns = {"code": [code for code, _ in pairs], "target": target.positions([code for _, code in pairs])}
        frame = pl.DataFrame(columns, {"code": pl.String, "target": pl.Int64})
        return frame.join(self._items, on="code", maintain_order="left")

    def _votes(self, decided: pl.DataFrame) -> pl.DataFrame:
        near = _neighbours(self._evidence, decided["item"])
        return near.join(decided.rename({"item": "other"}), on="other").sort(
            "likeness", "other", descending=[True, False]
        )

    def about_pairs(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """`pairs` less the rejected ones, plus the targets of like items, with `SIGNALS` and the `teacher` item.

        A vote is a correction when its target was not the teacher's best `match`, so the evidence had missed something.
        Where it was, and this item's best is another, the evidence tells the two items apart, and the vote is dropped.
        `place` is the target's place among its teacher's, where the main one is 0.
        """
        best = pairs.group_by("item").agg(best=pl.col("target").get(pl.col("match").arg_max()))
        approved = self.approved.with_columns(place=pl.int_range(pl.len()).over("item"))
        votes = self._votes(approved.join(best, on="item", how="left"))
        own_best = votes["item"].replace_strict(best["item"], best["best"], default=None)
        told_apart = ~pl.col("kin") & (pl.col("target") == pl.col("best")) & (pl.col("target") != own_best)
        votes = votes.filter(~told_apart.fill_null(value=False))
        voted = votes.group_by("item", "target").agg(
            voted=pl.col("likeness").max(),
            corrected=pl.col("likeness").filter(pl.col("target") != pl.col("best")).max(),
            sibling=pl.col("kin").any(),
            teacher=pl.col("code").first(),
            place=pl.col("place").first(),
        )
        nearest = votes.group_by("item").agg(nearest=pl.col("likeness").max())
        refused = self._votes(self.rejected).group_by("item", "target").agg(refused=pl.col("likeness").max())
        used = self.approved.select("target", used=True).unique()
        sectioned = self.approved.filter(pl.col("section") != "").select("section", "target", used_in_section=True)
        return (
            pairs.join(voted, on=["item", "target"], how="full", coalesce=True)
            .join(self.rejected, on=["item", "target"], how="anti")
            .join(self._items.drop("code"), on="item")
            .join(nearest, on="item", how="left")
            .join(refused, on=["item", "target"], how="left")
            .join(used, on="target", how="left")
            .join(sectioned.unique(), on=["section", "target"], how="left")
            .with_columns(passed_over=pl.col("nearest") - pl.col("voted").fill_null(0))
            .with_columns(pl.col(SIGNALS).cast(pl.Float32).fill_null(0))
            .sort("item", "target")
        )

    def about_items(self) -> pl.DataFrame:
        """The items, with how like a linked and an unlinked item each is, and the reason of the likest unlinked one."""
        linked = _neighbours(self._evidence, self.approved["item"]).group_by("item").agg(like_linked=pl.max("likeness"))
        reason = pl.col("reason").filter((pl.col("reason") != "") & (pl.col("likeness") > 0.2)).first()
        unlinked = self._votes(self.no_maps).group_by("item").agg(like_unlinked=pl.max("likeness"), taught=reason)
        outcomes = pl.concat(
            [self.no_maps.select("item", "section", sign=1), self.approved.select("item", "section", sign=-1)]
        )
        sections = outcomes.unique().filter(pl.col("section") != "").group_by("section")
        return (
            self._evidence.items.with_columns(item=pl.int_range(pl.len()))
            .join(linked, on="item", how="left")
            .join(unlinked, on="item", how="left")
            .join(sections.agg(section_unlinked=pl.sum("sign") / (pl.len() + 2)), on="section", how="left")
            .join(self.no_maps.select("item", decided="reason"), on="item", how="left")
            .with_columns(
                pl.col("like_linked", "like_unlinked", "section_unlinked").fill_null(0),
                reason=pl.coalesce(pl.col("decided").replace("", None), "taught", "reason"),
            )
            .sort("item")
        )
