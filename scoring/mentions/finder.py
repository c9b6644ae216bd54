"""The pipeline, from notes to mentions, in two passes with the merging of co-occurrence counts between them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from scoring.corpus import MENTION_SCHEMA
from scoring.embeddings import load_encoder
from scoring.mentions import vocabulary as v
from scoring.mentions.candidates import MATCHES, Match, find_candidates, trait
from scoring.mentions.context import Context
from scoring.mentions.cooccurrence import Links, count_pairs, positions_in
from scoring.mentions.definitions import apply_definitions
from scoring.mentions.dictionary import Dictionary
from scoring.mentions.disambiguation import PASSAGE, edit_scores, subgraph_scores, winners
from scoring.mentions.layout import SECTION_NAMES, Layout, read_layout
from scoring.mentions.meaning import MeaningIndex
from scoring.mentions.names import codes_under
from scoring.mentions.options import Corrections, MentionOptions
from scoring.mentions.rules import STANDING, BodyParts, judge_names, judge_overlaps, remove
from scoring.mentions.rulings import QUALIFIERS, Ruling, apply_rulings
from scoring.mentions.tokens import Tokens, tokenize
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

# One row for each candidate that no rule removed. `mention` counts from 0 within a note.
CANDIDATE_SCHEMA = pl.Schema({**MENTION_SCHEMA, "mention": pl.Int32(), "match": pl.String(), "doubt": pl.Int8()})

_col = pl.col


@dataclass(frozen=True)
class Scan:
    candidates: pl.DataFrame  # CANDIDATE_SCHEMA
    cooccurrence: pl.DataFrame  # COOCCURRENCE_SCHEMA
    sentences: pl.DataFrame  # note_id, and how many sentences it has


def _changes(*columns: str) -> pl.Expr:
    return pl.any_horizontal(_col(column).ne_missing(_col(column).shift()) for column in columns)


class Finder:
    """Finds one terminology's concepts. It may be shared between threads."""

    def __init__(
        self,
        terminology: Terminology,
        options: MentionOptions = MentionOptions(),  # noqa: B008
        corrections: Corrections = Corrections(),  # noqa: B008
        progress: Progress = silent,
    ) -> None:
        progress("Building the dictionary")
        self.terminology, self.options = terminology, options
        self._dictionary = Dictionary(terminology, options, corrections)
        self._meanings = (
            MeaningIndex(self._dictionary.entries, load_encoder(), progress) if options.embeddings else None
        )
        self._codes = terminology.concepts["code"].rechunk()
        self._labels = terminology.concepts.select(pl.concat_list("label", "preferred")).to_series().rechunk()
        self._body_parts = BodyParts.of(self._labels)
        self._unreliable = [at for at, match in enumerate(MATCHES) if match in corrections.stop_matches]

    def scan(self, notes: pl.DataFrame, rulings: Mapping[str, Sequence[Ruling]] | None = None) -> Scan:
        """The first pass, over notes with `note_id` and `text`. `rulings` are by note id."""
        tokens, layout = self._read(notes["text"])
        found = self._search(tokens, layout, [rulings.get(note, ()) for note in notes["note_id"]] if rulings else [])
        rows = self._placed(found.filter(STANDING), notes["note_id"], tokens, layout)
        opens = _changes("note", "mention")
        unambiguous = rows.select(
            "note", "concept", sure=opens & opens.shift(-1, fill_value=True) & (_col("doubt") == 0)
        )
        note, concept = unambiguous.filter("sure").select("note", "concept").to_numpy().astype(np.int64).T
        sentences = np.bincount(tokens.text[layout.sentence_bounds[:-1]], minlength=notes.height)
        return Scan(
            rows.select(CANDIDATE_SCHEMA.names()),
            count_pairs(note, concept, self._dictionary.contested, self._codes),
            notes.select("note_id", sentences=pl.Series(sentences, dtype=pl.Int32)),
        )

    def links(self, cooccurrence: pl.DataFrame | None = None) -> Links:
        """The concept graph for the second pass. Build it once for a corpus."""
        return Links(self.terminology, cooccurrence, self.options.paper)

    def choose(self, candidates: pl.DataFrame, links: Links, method: str | None = None) -> pl.DataFrame:
        """The second pass: one candidate for each mention."""
        return self._score(candidates, links, method).filter("chosen").select(MENTION_SCHEMA.names())

    def _score(self, candidates: pl.DataFrame, links: Links, method: str | None = None) -> pl.DataFrame:
        """Adds `ed` (to ambiguous mentions alone), `ds`, `supported` and `chosen`."""
        numbered = candidates.select(
            passage=(_changes("note_id") | (_changes("mention") & (_col("mention") % PASSAGE == 0))).cum_sum(),
            mention=_changes("note_id", "mention").cum_sum(),
            concept=positions_in(self._codes, candidates["code"]),
        )
        passage, mention, concept = (column.cast(pl.Int64).to_numpy() for column in numbered)
        rivals = np.flatnonzero(np.bincount(mention)[mention] > 1)
        edit = np.full(len(mention), np.nan)
        edit[rivals] = edit_scores(candidates["text"].gather(rivals), self._labels.gather(concept[rivals]))
        doubt = candidates["doubt"].to_numpy()
        subgraph, supported = subgraph_scores(passage, mention, concept, edit, doubt, links)
        chosen = winners(mention, subgraph, edit, method or self.options.disambiguation)
        return candidates.with_columns(ed=edit, ds=subgraph, supported=supported, chosen=chosen & supported)

    def explain(self, text: str, links: Links | None = None, rulings: Sequence[Ruling] = ()) -> pl.DataFrame:
        """Every candidate of every span in one note, with how it matched, its scores and its fate."""
        tokens, layout = self._read(pl.Series([text]))
        found, note = self._search(tokens, layout, [rulings]), pl.Series([""])
        standing = self._score(
            self._placed(found.filter(STANDING), note, tokens, layout), links or self._terminology_links
        )
        standing = remove(standing, "unsupported", ~_col("supported"))
        standing = remove(standing, "pruned", _col("ds").is_nan() & ("DS" in self.options.disambiguation))
        removed = self._placed(found.filter(~STANDING), note, tokens, layout).with_columns(chosen=False)
        rows = pl.concat([standing, removed], how="diagonal_relaxed").sort(
            "start", -_col("end"), ~_col("chosen"), "code"
        )
        return rows.select(
            *MENTION_SCHEMA.names(),
            *self.terminology.concepts.select("label", "group", "source")[rows["concept"]],
            mention=_changes("start", "end").cum_sum().cast(pl.Int32) - 1,
            name=self._dictionary.entries["name"].gather(rows["entry"]).fill_null(rows["text"]),
            match="match",
            ed=edit_scores(rows["text"], self._labels.gather(rows["concept"])),
            ds=_col("ds").fill_nan(None),
            removed_by=_col("removed_by").cast(pl.String),
            chosen="chosen",
        )

    @cached_property
    def _terminology_links(self) -> Links:
        return self.links()

    @cached_property
    def _sought(self) -> pl.DataFrame:
        return codes_under(self.terminology, self.options.roots)

    def _read(self, texts: pl.Series) -> tuple[Tokens, Layout]:
        tokens = tokenize(texts, self._dictionary.vocabulary)
        return tokens, read_layout(tokens)

    def _search(self, tokens: Tokens, layout: Layout, rulings: Sequence[Sequence[Ruling]]) -> pl.DataFrame:
        paper = self.options.paper
        rows = find_candidates(tokens, layout, self._dictionary, paper)
        rows = judge_names(rows, self._body_parts, self._unreliable, paper)
        if not paper:
            rows = apply_definitions(rows, tokens, layout)
        rows = judge_overlaps(rows, self.options.nested)
        if self._meanings:
            rows = self._meanings.extend(rows, tokens, layout)
        return apply_rulings(rows, rulings, tokens, self._sought) if any(rulings) else rows

    def _placed(self, rows: pl.DataFrame, note_ids: pl.Series, tokens: Tokens, layout: Layout) -> pl.DataFrame:
        """Candidates in reading order, with their offsets, text and context."""
        rows = rows.sort("first", "last", "mask", "slot", "concept")
        rows = rows.filter(_changes("first", "last", "mask", "slot", "concept"))
        first, last = rows["first"].to_numpy(), rows["last"].to_numpy()
        note, sentence = tokens.text[first], layout.sentence[first]
        context = {
            name: pl.lit(pl.Series(flags)) for name, flags in Context(tokens, layout).attributes(first, last).items()
        }
        context["negated"] |= _col("negated") | trait(v.DENIED)
        ruled = _col("match") == Match.CORRECTION
        mention = rows.select(_changes("first", "last", "mask", "slot").cum_sum()).to_series().to_numpy()
        return rows.with_columns(
            note=note,
            note_id=note_ids.gather(note),
            start=tokens.start(first),
            end=tokens.end(last),
            text=pl.Series(tokens.phrases(first, last), dtype=pl.String),
            code=self._codes.gather(rows["concept"]),
            **{name: pl.when(ruled).then(name).otherwise(context[name]) for name in QUALIFIERS},
            match=pl.Series(MATCHES).gather(rows["match"]),
            section=SECTION_NAMES.gather(layout.section[first]),
            sentence_start=tokens.start(layout.sentence_bounds[sentence]),
            sentence_end=tokens.end(layout.sentence_last[sentence]),
            mention=mention - mention[np.searchsorted(note, note)],
        ).cast(CANDIDATE_SCHEMA)
