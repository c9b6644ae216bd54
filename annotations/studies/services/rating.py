"""A rater's queue: claiming pairs a block at a time, and answering them.

Everything here happens under the study's lock, so no pair is given to more raters than it needs, and a rater's
assigned pairs are always exactly those answered, skipped and open.
"""

import math
import random
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.studies import blinding, raters
from annotations.studies.models import Answer, Assignment, Pair, Rater, Rating, Study
from scoring.errors import InputError

BLOCK = 50
AHEAD = 10  # the pairs that a screen holds ready, and so can be rated with no connection
SURVEYED = 500  # the pairs that are looked at to tell how many are left


@dataclass(frozen=True)
class Queue:
    rater: Rater
    upcoming: list[int]  # the next open assignments

    @property
    def total(self) -> int:
        return max(self.rater.expected, self.rater.done + len(self.upcoming)) if self.upcoming else self.rater.done


def _lock(study: Study) -> None:
    """`raters.locked`, reading only what a queue depends on."""
    fields = ["state", "revision", "first_rated", "pair_count", "raters_per_pair", "overlap"]
    study.refresh_from_db(fields=fields, from_queryset=Study.objects.select_for_update())


def free_pairs(study: Study, rater: Rater) -> QuerySet[Pair]:
    """The pairs that they could yet be given."""
    needed = Q(number__lt=study.overlap) | Q(claims__lt=study.raters_per_pair)
    free = blinding.unseen(study.pairs.filter(needed, number__gte=rater.cursor), rater)
    return free.filter(~Exists(rater.assignments.filter(pair=OuterRef("pk")))) if rater.pk else free


def likely_share(study: Study, team: int) -> int:
    """The pairs that fall to each of `team` raters who work equally fast."""
    shared = min(study.overlap, study.pair_count)
    return shared + math.ceil((study.pair_count - shared) * min(1, study.raters_per_pair / max(team, 1)))


def likely_total(study: Study, rater: Rater) -> int:
    """Their share of the pairs, but no fewer than they hold, and no more than are left for them.

    Pairs are numbered at random, so in a large study an even sample of the numbers tells how many are left.
    """
    held = rater.done + (rater.assignments.filter(answer="").count() if rater.pk else 0)
    ahead = range(rater.cursor, study.pair_count)
    if not ahead:
        return held
    sample = ahead[:: math.ceil(len(ahead) / SURVEYED)]
    left = free_pairs(study, rater).filter(number__in=sample).count() * len(ahead) // len(sample)
    return max(held, min(held + left, likely_share(study, raters.able_to_rate(study).count())))


def _claim_block(study: Study, rater: Rater) -> list[int]:
    """Every rater takes the blocks in the same order, so that partial work overlaps, but each in their own shuffle."""
    free = list(free_pairs(study, rater).order_by("number").values_list("number", "pk")[:BLOCK])
    block = free[0][0] // BLOCK if free else study.pair_count
    taken = [pk for number, pk in free if number // BLOCK == block]
    chance = random.Random(f"{study.uid} {rater.pk} {block}")
    chance.shuffle(taken)
    Pair.objects.filter(pk__in=taken).update(claims=F("claims") + 1)
    rows = [Assignment(rater=rater, pair_id=pk, swapped=chance.random() < 0.5) for pk in taken]
    rater.cursor = min((block + 1) * BLOCK, study.pair_count)
    return [assignment.pk for assignment in Assignment.objects.bulk_create(rows)]


def _queue(study: Study, rater: Rater, recount: bool = False) -> Queue:
    upcoming = list(rater.assignments.filter(answer="").values_list("pk", flat=True)[:AHEAD])
    while len(upcoming) < AHEAD and rater.cursor < study.pair_count and study.state == Study.State.OPEN:
        upcoming += _claim_block(study, rater)
        recount = True
    if recount:
        rater.expected = likely_total(study, rater)
        rater.save(update_fields=["cursor", "expected"])
    return Queue(rater, upcoming[:AHEAD])


def _require_rating(member: Membership, study: Study, rater: Rater) -> None:
    if rater.unblinded:
        raise PermissionDenied("You have seen this study's results, so your answers are frozen and you cannot rate it.")
    if not raters.may_rate(member, rater):
        raise PermissionDenied("You are not one of this study's raters. A researcher can add you.")
    if study.state != Study.State.OPEN:
        words = "still being prepared" if study.state == Study.State.PREPARING else study.state
        raise ConflictError(f"This study is {words}, so it takes no answers now.", {"state": study.state})


@transaction.atomic
def take_pairs(member: Membership, study: Study) -> Queue:
    """Their next pairs. Asking again gives the same ones."""
    _lock(study)
    rater = raters.enrol(study, member.user)
    _require_rating(member, study, rater)
    return _queue(study, rater, recount=True)


def _move_claim(study: Study, assignment: Assignment, answer: str) -> None:
    """A skipped pair goes to another rater, so it can be taken back only while nobody has its place."""
    pair, skipped = Pair.objects.filter(pk=assignment.pair_id), assignment.answer == Answer.SKIP
    if answer == Answer.SKIP and not skipped:
        pair.update(claims=F("claims") - 1)
        raters.offer_again(study, assignment.pair)
    elif skipped and answer != Answer.SKIP:
        if assignment.pair.number >= study.overlap and assignment.pair.claims >= study.raters_per_pair:
            raise ConflictError("Another rater has taken over this pair since you skipped it.")
        pair.update(claims=F("claims") + 1)


@transaction.atomic
def rate(
    member: Membership,
    study: Study,
    assignment_id: int,
    answer: str | None,
    key: UUID | None = None,
    change: bool = False,
    comment: str = "",
    flagged: str = "",
    seconds: float | None = None,
    path_shown: bool | None = None,
) -> Queue:
    """Answer a pair, or with `change` replace an answer. None withdraws it, which is how an undo is recorded.

    A `key` that was seen before adds nothing, so a client may send an answer until it hears back.
    """
    _lock(study)
    rater, answer = raters.enrol(study, member.user), answer or ""
    if key and rater.ratings.filter(key=key).exists():
        return _queue(study, rater) if raters.may_rate(member, rater) else Queue(rater, [])
    _require_rating(member, study, rater)
    assignment = get_object_or_404(with_pairs(rater.assignments.all()), pk=assignment_id)
    if flagged not in ("", assignment.pair.code_a, assignment.pair.code_b):
        raise InputError("Only one of the pair's own two concepts can be flagged.")
    said = {"answer": answer, "comment": comment, "flagged": flagged}
    if all(getattr(assignment, name) == value for name, value in said.items()):
        return _queue(study, rater)
    if assignment.answer and answer and not change:
        message = f"You had already answered “{assignment.answer}” for {assignment.pair}, and that answer stands."
        raise ConflictError(message, {"answer": assignment.answer})

    _move_claim(study, assignment, answer)
    rater.done += bool(answer) - bool(assignment.answer)
    rater.skipped += (answer == Answer.SKIP) - (assignment.answer == Answer.SKIP)
    rater.save(update_fields=["done", "skipped"])
    Assignment.objects.filter(pk=assignment.pk).update(**said)
    raters.revise(study, first_rated=study.first_rated or timezone.now())
    Rating.objects.create(
        study=study,
        revision=study.revision,
        pair_id=assignment.pair_id,
        rater=rater,
        key=key,
        seconds=seconds,
        swapped=assignment.swapped,
        path_shown=study.show_path if path_shown is None else path_shown,
        **said,
    )
    return _queue(study, rater)


def with_pairs(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Their pairs, without the fields that a rater must not see."""
    return assignments.select_related("pair").defer("pair__scores", "pair__pool", "pair__bracket", "pair__found_by")


def own_assignments(member: Membership, study: Study) -> QuerySet[Assignment]:
    return with_pairs(Assignment.objects.filter(rater__study=study, rater__user=member.user))
