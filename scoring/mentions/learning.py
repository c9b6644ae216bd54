"""Aliases and stop phrases from labelled notes."""

from collections import Counter, defaultdict

import numpy as np
import polars as pl

from scoring.mentions.candidates import MATCHES, Match
from scoring.mentions.evaluation import PLACE, overlapping
from scoring.mentions.finder import CANDIDATE_SCHEMA, Finder
from scoring.mentions.options import Alias, Corrections, MentionOptions
from scoring.mentions.streaming import find_mentions, scan_all
from scoring.mentions.tokens import signatures, tokenize
from scoring.mentions.vocabulary import Vocabulary
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

# Keeping a phrase raises F1 when its precision is above about half the F1 already reached.
LEAST_PRECISION = 0.35
USUAL_PRECISION = 0.8  # counts as one more note, so that a single oversight in the labels stops no phrase
LEAST_REPEATED = 20  # phrases that were wrong in one note and also found in another
LEAST_ATTESTED = 5  # concepts found under an ancestor
LEAST_MATCHES = 10  # of one kind
LONGEST_ALIAS = 8  # content words

_col = pl.col


class _Phrases:
    """Gives one spelling to all the phrases that lookup cannot tell apart, so that their evidence is pooled."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._spelling: dict[tuple[int, bool], str] = {}

    def of(self, mentions: pl.DataFrame) -> pl.DataFrame:
        """Adds `phrase`: without any heading or negation that the span takes in, in lower case unless an acronym."""
        text = _col("text").str.replace_all(r"\s+", " ").str.replace(r"^[A-Z ]+: ", "").str.strip_chars(" .,;:")
        text = pl.when("negated").then(text.str.replace(r"(?i)^(?:no|not|without|denies) ", "")).otherwise(text)
        acronym = text.str.contains(r"^\S*[A-Z]\S*[A-Z0-9]\S*$")
        rows = mentions.with_columns(
            phrase=pl.when(acronym).then(text).otherwise(text.str.to_lowercase()), acronym=acronym
        )
        tokens = tokenize(rows["phrase"], self._vocabulary)
        sizes = np.bincount(tokens.text[tokens.is_content], minlength=rows.height)
        usable = (sizes > 0) & (sizes <= LONGEST_ALIAS) & (rows["phrase"].str.len_chars() > 1).to_numpy()
        keys = signatures(tokens, np.flatnonzero(tokens.is_content & usable[tokens.text]), sizes[usable])["inflected"]
        rows = rows.filter(usable)
        alike = zip(keys.tolist(), rows["acronym"], rows["phrase"], strict=True)
        spelt = [self._spelling.setdefault((key, is_acronym), phrase) for key, is_acronym, phrase in alike]
        return rows.with_columns(phrase=pl.Series(spelt, dtype=pl.String))


def _usual_codes(examples: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """For each phrase, the code, or the codes of a composite mention, that most notes give it."""
    grouped = examples.group_by(*PLACE, "phrase").agg(_col("code").unique().sort()).select("note_id", "phrase", "code")
    votes: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for _, phrase, codes in sorted({(note, phrase, tuple(codes)) for note, phrase, codes in grouped.iter_rows()}):
        votes[phrase][codes] += 1
    return {phrase: counts.most_common(1)[0][0] for phrase, counts in votes.items()}


def _aliases(usual: dict[str, tuple[str, ...]], negated: frozenset[str] = frozenset()) -> tuple[Alias, ...]:
    return tuple(Alias(phrase, code, phrase in negated) for phrase, codes in sorted(usual.items()) for code in codes)


def _benefit_of_doubt(rates: pl.DataFrame) -> float:
    """The precision of the extra note. It is low where the labels are so consistent that one error foretells more.

    A phrase that is wrong in its only note is then rated at how often a phrase wrong in one note is right in another.
    """
    right, notes = _col("right"), _col("notes")
    repeated = rates.filter(notes > 1, right < notes).select(wrong=1 - right / notes, elsewhere=right / (notes - 1))
    if repeated.height < LEAST_REPEATED:
        return USUAL_PRECISION
    return min(USUAL_PRECISION, 2 * float(np.average(repeated["elsewhere"], weights=repeated["wrong"])))


def _mostly_wrong(found: pl.DataFrame) -> list[str]:
    by_note = found.group_by("phrase", "note_id").agg(_col("right").mean())
    rates = by_note.group_by("phrase").agg(_col("right").sum(), notes=pl.len())
    precision = (_col("right") + _benefit_of_doubt(rates)) / (_col("notes") + 1)
    return sorted(rates.filter(precision.round(6) < LEAST_PRECISION)["phrase"])


def _redirected(found: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """Wrong phrases that, in several notes and in most, are part of a label of one other concept."""
    wrong = found.filter(_col("phrase").is_in(_mostly_wrong(found))).with_columns(
        notes=_col("note_id").n_unique().over("phrase")
    )
    inside = overlapping(wrong.drop("code"), labels.select(*PLACE, "code"), ["note_id"])
    return inside.filter(_col("note_id").n_unique().over("phrase", "code") >= pl.max_horizontal(2, _col("notes") / 2))


def _with_parts(examples: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    """An alias hides the mentions inside it, so "long fingers and toes" takes the code of "long fingers" too."""
    pairs = overlapping(examples.drop("code"), labels.select(*PLACE, "code"), ["note_id"])
    return pairs.filter(_col("start") <= _col("start_b"), _col("end_b") <= _col("end"))


def _unwanted(terminology: Terminology, found: pl.DataFrame, labels: pl.DataFrame) -> list[str]:
    """Concepts of a kind that the labels leave out: their nearest well-attested ancestors' finds are mostly wrong."""
    rates = found.group_by("code").agg(_col("right").mean()).sort("code")
    ancestors = terminology.hierarchy.ancestors.tocoo()
    below = terminology.hierarchy.ancestors[terminology.positions(rates["code"])].astype(np.bool_).T
    attested, right = np.asarray(below @ np.column_stack([np.ones(rates.height), rates["right"]])).T
    lines = pl.DataFrame(
        {
            "concept": ancestors.row,
            "steps": ancestors.data,
            "attested": attested[ancestors.col],
            "right": right[ancestors.col],
        }
    )
    nearest = lines.filter(_col("attested") >= LEAST_ATTESTED).filter(
        _col("steps") == _col("steps").min().over("concept")
    )
    shares = nearest.group_by("concept").agg(share=_col("right").sum() / _col("attested").sum())
    codes = terminology.concepts["code"].gather(shares.filter(_col("share").round(6) < LEAST_PRECISION)["concept"])
    return sorted(set(codes) - set(labels["code"]))


def _unreliable(candidates: pl.DataFrame, labels: pl.DataFrame) -> list[str]:
    """The loose kinds of match that mostly add wrong concepts to these notes. Gaps suit examinations, not abstracts."""
    closeness = _col("match").replace_strict(MATCHES, range(len(MATCHES)), return_dtype=pl.Int8)
    closest = candidates.group_by("note_id", "code").agg(closeness.min())
    judged = closest.join(labels.select("note_id", "code", right=True).unique(), on=["note_id", "code"], how="left")
    rates = judged.group_by("match").agg(found=pl.len(), share=_col("right").fill_null(False).mean())
    wrong = rates.filter(
        _col("match") > Match.INFLECTION, _col("found") >= LEAST_MATCHES, _col("share") < LEAST_PRECISION
    )
    return [MATCHES[at] for at in sorted(wrong["match"])]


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
    phrases = _Phrases()
    truth = labels.group_by("note_id", "code").agg(denied=_col("negated").all())
    labels = phrases.of(labels.filter(_col("code").is_in(terminology.concepts["code"].implode())))

    scans = scan_all(notes, Finder(terminology, options))
    candidates = pl.concat([pl.DataFrame(schema=CANDIDATE_SCHEMA), *(scan.candidates for scan in scans)])
    cautious = Corrections(stop_matches=tuple(_unreliable(candidates, truth)))

    def attempt(corrections: Corrections, done: float) -> pl.DataFrame:
        progress("Learning from the labelled notes", done)
        found = phrases.of(pl.concat(find_mentions(notes, Finder(terminology, options, cautious | corrections))))
        return found.join(truth, on=["note_id", "code"], how="left").with_columns(right=_col("denied").is_not_null())

    usual = _usual_codes(_with_parts(labels.filter(~_col("acronym")), labels))
    found = attempt(Corrections(_aliases(usual)), 0)
    # An acronym that the notes' own definitions already settle is better left to them.
    missed = labels.join(found, on=["note_id", "phrase", "code"], how="anti")["phrase"].implode()
    usual |= _usual_codes(labels.filter("acronym", _col("phrase").is_in(missed)))
    usual = _usual_codes(_redirected(found, labels)) | usual

    found = attempt(Corrections(_aliases(usual)), 1 / 3)
    unheard = found.filter("right", ~_col("negated")).group_by("phrase").agg(share=_col("denied").mean())
    negated = frozenset(unheard.filter(_col("share") > 0.5)["phrase"])
    unwanted = _unwanted(terminology, attempt(Corrections(), 2 / 3), labels)
    stops = Corrections(stop_phrases=tuple(_mostly_wrong(found)), stop_codes=tuple(unwanted))
    return cautious | Corrections(_aliases(usual, negated)) | stops
