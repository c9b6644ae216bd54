"""Aliases and stop phrases from labelled notes."""

from collections import Counter, defaultdict

import polars as pl

from scoring.mentions.evaluation import overlapping
from scoring.mentions.finder import Finder
from scoring.mentions.options import Alias, Corrections, MentionOptions
from scoring.mentions.streaming import find_mentions
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

# Keeping a phrase raises F1 when its precision is above half the F1 already reached.
LEAST_PRECISION = 0.4
LONGEST_ALIAS = 8  # words

_col = pl.col
_PLACE = ["note_id", "start", "end"]


def _phrase() -> pl.Expr:
    """In lower case unless it is an acronym, and without the heading or the negation that a label may take in."""
    text = _col("text").str.replace_all(r"\s+", " ").str.replace(r"^[A-Z ]+: ", "").str.strip_chars(" .,;:")
    text = text.str.replace(r"(?i)^(?:no|not|without|denies) ", "")
    return pl.when(text.str.contains(r"^\S*[A-Z]\S*[A-Z0-9]\S*$")).then(text).otherwise(text.str.to_lowercase())


def _usual_codes(examples: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """For each phrase, the code, or the codes of a composite mention, that most notes give it."""
    votes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    grouped = examples.group_by(*_PLACE, "phrase").agg(_col("code").unique().sort())
    for _, phrase, codes in sorted(
        {(n, p, tuple(c)) for n, p, c in grouped.select("note_id", "phrase", "code").rows()}
    ):
        votes[phrase][codes] += 1
    return {phrase: counts.most_common(1)[0][0] for phrase, counts in votes.items()}


def _aliases(usual: dict[str, tuple[str, ...]], negated: frozenset[str] = frozenset()) -> tuple[Alias, ...]:
    return tuple(Alias(phrase, code, phrase in negated) for phrase, codes in sorted(usual.items()) for code in codes)


def learn(
    terminology: Terminology,
    options: MentionOptions,
    notes: pl.DataFrame,
    labels: pl.DataFrame,
    progress: Progress = silent,
) -> Corrections:
    """Labelled phrases become aliases. Then whatever is still found, and is mostly wrong, is redirected or stopped.

    `labels` has `note_id`, `start`, `end`, `text`, `code` and `negated`.
    """
    labels = labels.filter(_col("code").is_in(terminology.concepts["code"].implode())).with_columns(phrase=_phrase())
    truth = labels.group_by("note_id", "code").agg(denied=_col("negated").all())

    def attempt(corrections: Corrections, done: float) -> pl.DataFrame:
        progress("Learning from the labelled notes", done)
        found = pl.concat(find_mentions(notes, Finder(terminology, options, corrections)))
        judged = found.join(truth, on=["note_id", "code"], how="left")
        return judged.with_columns(phrase=_phrase(), right=_col("denied").is_not_null())

    # An acronym that the notes' own definitions already settle is better left to them.
    found = attempt(Corrections(), 0)
    missed = labels.join(found, on=["note_id", "phrase", "code"], how="anti")["phrase"].implode()
    needed = _col("phrase").is_in(missed) | (_col("phrase") == _col("phrase").str.to_lowercase())
    usual = _usual_codes(labels.filter(needed, _col("phrase").str.count_matches(" ") < LONGEST_ALIAS))

    found = attempt(Corrections(_aliases(usual)), 1 / 3)
    wrong = found.filter(_col("phrase").is_in(_mostly_wrong(found)))
    redirected = overlapping(wrong.drop("code"), labels.select(*_PLACE, "code"), ["note_id"])
    usual = _usual_codes(redirected) | usual

    found = attempt(Corrections(_aliases(usual)), 2 / 3)
    stopped = _mostly_wrong(found)
    unheard = found.filter("right", ~_col("negated")).group_by("phrase").agg(share=_col("denied").mean())
    negated = frozenset(unheard.filter(_col("share") > 0.5)["phrase"])
    return Corrections(_aliases(usual, negated)) | Corrections(stop_phrases=tuple(stopped))


def _mostly_wrong(found: pl.DataFrame) -> list[str]:
    by_note = found.group_by("phrase", "note_id").agg(_col("right").mean())
    rates = by_note.group_by("phrase").agg(_col("right").mean())
    return sorted(rates.filter(_col("right") < LEAST_PRECISION)["phrase"])
