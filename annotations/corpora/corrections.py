"""A project's aliases and stop phrases."""

from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.corpora.models import MAX_PHRASE_LENGTH, Corpus, CorpusDeletedError, Correction, MentionRun
from annotations.projects import audit
from annotations.projects.models import Membership, Project
from annotations.terminologies.models import Release
from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.mentions import Alias, Corrections
from scoring.mentions.dictionary import LONGEST_NAME
from scoring.mentions.options import plain


def _family(release: Release) -> str:
    """An alias carries over to other releases of a terminology that has a prefix. A bare table's codes are its own."""
    return release.prefix or release.checksum


def _is_under(release: Release, code: str, roots: Sequence[str]) -> bool:
    terminology = release.terminology()
    return bool(terminology.scope(roots)[terminology.positions([code])[0]])


def current(project: Project) -> QuerySet[Correction]:
    return project.corrections.filter(removed=None).select_related("corpus", "user")


def for_release(project: Project, release: Release) -> list[Correction]:
    """The corrections that a run would use now."""
    rows = list(current(project).filter(terminology__in=["", _family(release)]))
    codes = {row.code for row in rows if row.code}
    active = set(release.concepts.filter(code__in=codes, active=True).values_list("code", flat=True))
    return [row for row in rows if not row.code or row.code in active]


def used_by(run: MentionRun) -> list[Correction]:
    return list(run.corrections.select_related("corpus", "user"))


def changed_since(run: MentionRun) -> int:
    """How many corrections have been added, removed or deleted since the run began."""
    then, now = set(used_by(run)), set(for_release(run.corpus.project, run.release))
    return len(then ^ now) + run.correction_count - len(then)


def combined(rows: Collection[Correction]) -> Corrections:
    """An alias that stands beside a stop phrase is the later of the two, so it wins."""
    stopped = Corrections(stop_phrases=tuple(row.phrase for row in rows if not row.code))
    return stopped | Corrections(tuple(Alias(row.phrase, row.code, row.negated) for row in rows if row.code))


def lock(project: Project) -> None:
    """Until the transaction ends, nobody else changes the project's corrections, plans a run or deletes its notes."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)


@transaction.atomic
def add(
    member: Membership,
    phrase: str,
    release: Release | None = None,
    code: str = "",
    negated: bool = False,
    corpus: Corpus | None = None,
    roots: Sequence[str] = (),
) -> Correction:
    """Say that a phrase means `code` or, without one, nothing. `corpus` is where the phrase was taken from.

    A run ignores an alias of a concept that it does not look for, so one that is outside `roots` is refused.
    """
    phrase = " ".join(phrase.replace("\0", " ").split())
    if not any(character.isalnum() for character in phrase):
        raise InputError("The phrase needs at least one word.")
    if len(phrase) > MAX_PHRASE_LENGTH or len(phrase.split()) > LONGEST_NAME:
        raise InputError(f"A phrase can have at most {LONGEST_NAME} words and {MAX_PHRASE_LENGTH} characters.")
    correction = Correction(project=member.project, user=member.user, key=fingerprint(plain(phrase)), corpus=corpus)
    correction.typed = "" if corpus else phrase
    replaced = current(member.project).filter(key=correction.key)
    if code:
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
        correction.terminology, correction.code, correction.label = _family(release), code, concept.label
        correction.negated = negated
        replaced = replaced.filter(terminology=correction.terminology)
    lock(member.project)
    if corpus and not member.project.corpora.available().filter(pk=corpus.pk).exists():
        raise CorpusDeletedError(corpus)
    replaced.update(removed=timezone.now())
    correction.save()
    if correction.file:
        correction.file.parent.mkdir(exist_ok=True)
        correction.file.write_text(phrase, encoding="utf-8")
    audit.record(member, "added alias" if code else "added stop phrase", correction, **({"code": code} if code else {}))
    return correction


@transaction.atomic
def remove(member: Membership, correction: Correction) -> None:
    lock(member.project)
    audit.record(member, "removed correction", correction)
    current(member.project).filter(pk=correction.pk).update(removed=timezone.now())
