"""A project's aliases and stop phrases, and its corrections of single mentions."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.corpora import notes
from annotations.corpora.models import MAX_PHRASE_LENGTH, Corpus, CorpusDeletedError, Correction, MentionRun
from annotations.projects import audit
from annotations.projects.models import Membership, Project
from annotations.terminologies.models import Release
from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.mentions import LONGEST_NAME, Alias, Corrections, Ruling, plain


@dataclass(frozen=True)
class Mention:
    """Confines a correction to the occurrence of its phrase that begins nearest to `start`, in one note."""

    note: int
    start: int = 0
    uncertain: bool = False
    family: bool = False


def _family(release: Release) -> str:
    """An alias carries over to other releases of a terminology that has a prefix. A bare table's codes are its own."""
    return release.prefix or release.checksum


def _is_under(release: Release, code: str, roots: Sequence[str]) -> bool:
    terminology = release.terminology()
    return bool(terminology.scope(roots)[terminology.positions([code])[0]])


def current(project: Project) -> QuerySet[Correction]:
    return project.corrections.filter(removed=None).select_related("corpus", "user")


def _in_force(project: Project, release: Release, corpus: Corpus | None) -> QuerySet[Correction]:
    is_active = Exists(release.concepts.filter(code=OuterRef("code"), active=True))
    rows = current(project).filter(terminology__in=["", _family(release)])
    return rows.filter(Q(note=None) | Q(corpus=corpus), Q(code="") | is_active)


def for_release(project: Project, release: Release, corpus: Corpus | None = None) -> list[Correction]:
    """The corrections that a run on `corpus` would use now."""
    return list(_in_force(project, release, corpus))


def used_by(run: MentionRun) -> list[Correction]:
    return list(run.corrections.select_related("corpus", "user"))


def changed_since(run: MentionRun) -> int:
    """How many corrections have been added, removed or deleted since the run began."""
    then = set(run.corrections.values_list("pk", flat=True))
    now = set(_in_force(run.corpus.project, run.release, run.corpus).values_list("pk", flat=True))
    return len(then ^ now) + run.correction_count - len(then)


def combined(rows: Collection[Correction]) -> Corrections:
    """Those that hold everywhere. An alias that stands beside a stop phrase is the later of the two, so it wins."""
    rows = [row for row in rows if row.note is None]
    stopped = Corrections(stop_phrases=tuple(row.phrase for row in rows if not row.code))
    return stopped | Corrections(tuple(Alias(row.phrase, row.code, row.negated) for row in rows if row.code))


def rulings(corpus: Corpus, rows: Collection[Correction]) -> dict[str, list[Ruling]]:
    """Those of single mentions in the corpus, by note id."""
    by_number = defaultdict(list)
    for row in rows:
        if row.start is not None and row.end is not None:
            by_number[row.note].append(Ruling(row.start, row.end, row.code, row.negated, row.uncertain, row.family))
    if not by_number:
        return {}
    listed = notes.index(corpus).filter(pl.col("number").is_in(list(by_number))).select("number", "note_id").collect()
    return {note_id: by_number[number] for number, note_id in listed.iter_rows()}


def lock(project: Project) -> None:
    """Until the transaction ends, nobody else changes the project's corrections, plans a run or deletes its notes."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def _checked(phrase: str) -> str:
    phrase = " ".join(phrase.replace("\0", " ").split())
    if not any(character.isalnum() for character in phrase):
        raise InputError("The phrase needs at least one word.")
    if len(phrase) > MAX_PHRASE_LENGTH or len(phrase.split()) > LONGEST_NAME:
        raise InputError(f"A phrase can have at most {LONGEST_NAME} words and {MAX_PHRASE_LENGTH} characters.")
    return phrase


def _meaning(release: Release | None, code: str, roots: Sequence[str]) -> dict[str, object]:
    """A run ignores a concept that it does not look for, so one that is outside `roots` is refused."""
    if release is None:
        raise InputError("Say which terminology the code is from.")
    concept = release.find([code]).get(code)
    if concept is None or not concept.active:
        raise InputError(f"{release} has no active concept with that code.")
    if roots and not _is_under(release, code, roots):
        raise InputError(
            f"“{concept.label}” is not among the concepts that were looked for in these notes. "
            "Choose another, or first find concepts in the whole terminology."
        )
    return {"terminology": _family(release), "code": code, "label": concept.label}


def _place(phrase: str, corpus: Corpus | None, mention: Mention) -> dict[str, object]:
    """The nearest occurrence is taken, since a browser counts a line break of two characters as one."""
    if corpus is None or not 1 <= mention.note <= corpus.note_count:
        raise InputError("To correct one mention, say which collection and which of its notes it is in.")
    text = notes.read(corpus, [mention.note])[mention.note]["text"]
    words = r"\s+".join(map(re.escape, phrase.split()))
    occurrences = re.finditer(rf"(?<![^\W_]){words}(?![^\W_])", text, re.IGNORECASE)
    nearest = min(occurrences, key=lambda found: abs(found.start() - mention.start), default=None)
    if nearest is None:
        raise InputError("That phrase is not in this note. Select whole words, or type them as they are written.")
    start, end = nearest.span()
    return vars(mention) | {"start": start, "end": end, "key": fingerprint(corpus.pk, mention.note, start, end)}


@transaction.atomic
def add(
    member: Membership,
    phrase: str,
    release: Release | None = None,
    code: str = "",
    negated: bool = False,
    corpus: Corpus | None = None,
    roots: Sequence[str] = (),
    mention: Mention | None = None,
) -> Correction:
    """Say that a phrase means `code` or, without one, nothing. `corpus` is where the phrase was taken from."""
    phrase = _checked(phrase)
    correction = Correction(
        project=member.project,
        user=member.user,
        corpus=corpus,
        typed="" if corpus else phrase,
        negated=negated and bool(code),
        **(_meaning(release, code, roots) if code else {}),
        **(_place(phrase, corpus, mention) if mention else {"key": fingerprint(plain(phrase))}),
    )
    lock(member.project)
    if corpus and not member.project.corpora.available().filter(pk=corpus.pk).exists():
        raise CorpusDeletedError(corpus)
    replaced = current(member.project).filter(key=correction.key)
    (replaced.filter(terminology=correction.terminology) if code else replaced).update(removed=timezone.now())
    correction.save()
    if correction.file:
        correction.file.parent.mkdir(exist_ok=True)
        correction.file.write_text(phrase, encoding="utf-8")
    action = "corrected mention" if mention else "added alias" if code else "added stop phrase"
    audit.record(member, action, correction, **({"code": code} if code else {}))
    return correction


@transaction.atomic
def remove(member: Membership, correction: Correction) -> None:
    lock(member.project)
    audit.record(member, "removed correction", correction)
    current(member.project).filter(pk=correction.pk).update(removed=timezone.now())
