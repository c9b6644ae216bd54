"""Every table that a study can be downloaded as. To add one, write a function of the study and give it a line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from annotations.studies import contexts, frames, history
from annotations.studies.models import Study
from annotations.studies.services.groups import grouping
from scoring.errors import InputError
from scoring.similarity.counts import GroupCounts, Unit
from scoring.stats.consensus import ANSWERS

_NAMES = ("code_a", "code_b", "label_a", "label_b")
_ORIGIN = ("pool", "bracket", "found_by")
_RATING = ("rater", "answer", "comment", "flagged", "rated_at", "seconds", "swapped", "path_shown", "simulated")


class Tables:
    """One study's tables, which share what is slow to work out."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @cached_property
    def _judged(self) -> pl.DataFrame:
        order = (pl.col("pool") == "main", "score", "code_a", "code_b")
        return frames.judged(self.study).sort(order, descending=[True, True, False, False], nulls_last=True)

    def _marked(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(simulated_raters=True) if self.study.has_simulated_raters else table

    def _named(self, ratings: pl.DataFrame) -> pl.DataFrame:
        pairs = frames.scored_pairs(self.study).select("pair", *_NAMES, *_ORIGIN)
        return ratings.join(pairs, on="pair", maintain_order="left").select(*_NAMES, *_RATING, *_ORIGIN)

    def pairs(self) -> pl.DataFrame:
        return self._judged.select(*_NAMES, *self.study.measures, *_ORIGIN)

    def ratings(self) -> pl.DataFrame:
        return self._named(frames.ratings(self.study))

    def history(self) -> pl.DataFrame:
        return self._named(history.read(self.study).rows.with_columns(pl.col("answer").fill_null("withdrawn")))

    def wide(self) -> pl.DataFrame:
        name = pl.col("rater")
        header = pl.when(name.str.starts_with("rater_").all()).then(name).otherwise("rater_" + name).alias("rater")
        ratings = frames.ratings(self.study).select("pair", "answer", header)
        columns = ratings.pivot("rater", index="pair", values="answer", sort_columns=True)
        pairs = self._judged.select("pair", *_NAMES, *_ORIGIN, "ruling")
        return pairs.join(columns, on="pair", maintain_order="left").drop("pair")

    def consensus(self) -> pl.DataFrame:
        rated = self._judged.filter(pl.col("answers") > 0).drop("ruling")
        ruled = rated.join(frames.rulings(self.study), on="pair", how="left", maintain_order="left")
        outcome = ("similar", "verdict", "disputed", "ruling", "ruling_comment", "ruled_by")
        return self._marked(ruled.select(*_NAMES, *reversed(ANSWERS), *outcome, "score", *_ORIGIN))

    def groups(self) -> pl.DataFrame:
        rows = [
            (c["code"], c["label"], group.name, group.rests_on_maybe, bool(group.id), group.unrated, group.rejected)
            for group in grouping(self.study).merged
            for c in group.concepts
        ]
        schema = dict.fromkeys(["code", "label", "group"], pl.String) | {
            "rests_on_maybe": pl.Boolean,
            "edited": pl.Boolean,
            "unrated_pairs": pl.Int64,
            "rejected_pairs": pl.Int64,
        }
        return self._marked(pl.DataFrame(rows, schema, orient="row"))

    @property
    def unit(self) -> Unit:
        return "patient" if self.study.corpus and self.study.corpus.patient_count else "note"

    def counts(self, by: Unit) -> GroupCounts:
        if self.study.mention_run is None:
            raise InputError("This study has no notes, so there is nothing to count its groups in.")
        groups = {group.name: group.codes for group in grouping(self.study).merged}
        if not groups:
            raise InputError("This study has no groups yet. They appear once raters accept some pairs.")
        return GroupCounts(contexts.concept_counts(self.study.mention_run, by), groups)

    def coverage(self) -> pl.DataFrame:
        return self._marked(self.counts(self.unit).coverage.with_columns(counted_by=pl.lit(self.unit)))

    def about(self) -> pl.DataFrame:
        study = self.study
        facts = {
            "Study": study.name,
            "Question": study.asked,
            "Guidelines": study.guidelines,
            "Consensus": str(study.policy),
            "Terminology": str(study.release),
            "Notes": str(study.corpus or ""),
            "Language model": study.model,
            "Simulated raters": "; ".join(
                study.raters.filter(simulated=True, done__gt=0).values_list("name", flat=True)
            ),
            **{f"Option: {name}": str(value) for name, value in study.options.items()},
        }
        return pl.DataFrame({"item": list(facts), "value": list(facts.values())})

    def workbook(self) -> dict[str, pl.DataFrame]:
        """Everything but the counts, which are patient data and so are downloaded only on purpose."""
        built = {export.title: export.build(self) for export in EXPORTS.values() if not export.needs_notes}
        return {"About": self.about()} | {title: it for title, it in built.items() if isinstance(it, pl.DataFrame)}


@dataclass(frozen=True)
class Export:
    title: str
    about: str
    build: Callable[[Tables], pl.DataFrame | GroupCounts]
    needs_notes: bool = False


_COUNTED = "Negated, uncertain and family mentions are left out, and those with no mention keep a row of zeros."
# fmt: off
EXPORTS = {
    "pairs": Export("Pairs", "Every pair with every measure, best first.", Tables.pairs),
    "ratings": Export("Ratings", "A row per answer, with its comment, its time and what was shown.", Tables.ratings),
    "wide": Export("Ratings by rater", "A row per pair and a column per rater.", Tables.wide),
    "history": Export("Rating history", "Every answer as it was given, with changes and undos.", Tables.history),
    "consensus": Export("Consensus", "Each rated pair's counts, its outcome and any ruling.", Tables.consensus),
    "groups": Export("Groups", "The group that each code belongs to.", Tables.groups),
    "patients": Export("Counts by patient", f"A row per patient and a column per group. {_COUNTED}",
                       lambda tables: tables.counts("patient"), needs_notes=True),
    "notes": Export("Counts by note", f"A row per note and a column per group. {_COUNTED}",
                    lambda tables: tables.counts("note"), needs_notes=True),
    "coverage": Export("Coverage", "How many more patients, or notes, each group covers than its best concept alone.",
                       Tables.coverage, needs_notes=True),
}
# fmt: on


def available(study: Study) -> dict[str, Export]:
    lacking = "patients" if Tables(study).unit == "note" else ""
    return {name: it for name, it in EXPORTS.items() if name != lacking and (study.has_notes or not it.needs_notes)}
