"""Every way in which a person sees note text. Each but a pasted note leaves the notes' ids in the audit trail."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl
from django.http import Http404

from annotations.corpora import corrections, figures, finders, markup, notes
from annotations.corpora.models import Corpus, MentionRun
from annotations.projects import audit
from annotations.projects.models import Membership
from annotations.terminologies.models import GROUP_NAMES, Release
from scoring.mentions import Finder, MentionOptions, Ruling, read_sections

MAX_PASTED = 100_000  # characters
CONTEXT = 110  # characters of an example's sentence, to either side of the mention

Row = dict[str, Any]


@dataclass(frozen=True)
class Explained:
    text: str
    spans: list[markup.Span] = field(default_factory=list)
    sections: dict[int, str] = field(default_factory=dict)  # by the offset at which each begins

    @cached_property
    def views(self) -> dict[str, list[markup.Piece]]:
        views = {"chosen": True, "candidates": False}
        return {name: markup.cut(self.text, self.spans, self.sections, only) for name, only in views.items()}

    @property
    def groups(self) -> list[str]:
        used = {piece.group for pieces in self.views.values() for piece in pieces}
        return [name for name in (*markup.GROUPS.values(), markup.OTHER) if name in used]

    @property
    def span_data(self) -> list[Row]:
        def named(candidate: Row) -> Row:
            return candidate | {"group": GROUP_NAMES.get(candidate["group"], candidate["group"])}

        return [vars(span) | {"candidates": list(map(named, span.candidates))} for span in self.spans]


def _explain(text: str, finder: Finder, run: MentionRun | None = None, rulings: Sequence[Ruling] = ()) -> Explained:
    explained = finder.explain(text, finders.links_for(finder, run), rulings)
    return Explained(text, markup.read_spans(explained), read_sections(text))


def explain_pasted(member: Membership, text: str, release: Release, options: MentionOptions) -> Explained:
    """With the project's corrections. Nothing is stored."""
    return _explain(text, finders.finder_for(release, options, corrections.for_release(member.project, release)))


def open_note(
    member: Membership, corpus: Corpus, number: int, run: MentionRun | None = None, corrected: bool = False
) -> tuple[notes.Note, Explained]:
    """A note as `run` found it or, if `corrected`, as it would with the project's present corrections."""
    if not 1 <= number <= corpus.note_count:
        raise Http404("There is no such note.")
    note = notes.read(corpus, [number])[number]
    explained = Explained(note["text"])
    if run:
        used = corrections.for_release(member.project, run.release, corpus) if corrected else corrections.used_by(run)
        learned_from = run.learned_from if run.learned_from and not run.learned_from.deleted else None
        with corpus.in_use():
            finder = finders.finder_for(run.release, run.mention_options, used, learned_from)
            rulings = corrections.rulings(corpus, used).get(note["note_id"], [])
            explained = _explain(note["text"], finder, run, rulings)
    audit.record(member, "opened note", note["note_id"], corpus=corpus.name)
    return note, explained


def quote(member: Membership, corpus: Corpus, places: Sequence[Row]) -> list[Row]:
    """Each place (a note's `number`, a `start` and an `end`) with its `note_id`, `text`, and what is around it."""
    found = notes.read(corpus, {place["number"] for place in places})
    if found:
        audit.record(member, "saw example sentences", corpus, notes=[note["note_id"] for note in found.values()])
    return [place | _excerpt(found[place["number"]], place) for place in places]


def _excerpt(note: notes.Note, place: Row) -> Row:
    text, start, end = note["text"], place["start"], place["end"]
    before, after = text[place.get("sentence_start", 0) : start], text[end : place.get("sentence_end")]
    return {
        "note_id": note["note_id"],
        "before": before if len(before) <= CONTEXT else "…" + before[-CONTEXT:].split(" ", 1)[-1],
        "text": text[start:end],
        "after": after if len(after) <= CONTEXT else after[:CONTEXT].rsplit(" ", 1)[0] + "…",
    }


def examples(member: Membership, run: MentionRun, codes: Sequence[str], each: int = figures.EXAMPLES) -> list[Row]:
    """Sentences that mention the concepts, from different notes."""
    places = figures.read(run, "examples").filter(pl.col("code").is_in(list(codes)))
    return quote(member, run.corpus, places.filter(pl.int_range(pl.len()).over("code") < each).to_dicts())
