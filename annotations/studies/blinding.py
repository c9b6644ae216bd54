"""The one rule on who may see a pair's scores and other people's answers.

Whoever may still rate a pair sees neither, in that study or in any other that has the same pair. Whoever has seen a
study is recorded as unblinded: they cannot rate it again, and no other study offers them its pairs. Every page,
endpoint and export that shows a score or an answer calls `require_sight` first.
"""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotations.projects import audit, bulk
from annotations.projects.access import require_role
from annotations.projects.models import Membership, Role, User
from annotations.studies import raters
from annotations.studies.models import Pair, Rater, SeenPair, Study

READERS = (Role.RESEARCHER, Role.CURATOR)


class BlindedError(PermissionDenied):
    def __init__(self, study: Study) -> None:
        super().__init__(
            f"You rate pairs in “{study}”, so their scores and other people's answers are hidden from you. "
            "To see them, finish or give up rating it."
        )


def is_blind(member: Membership, study: Study, rater: Rater | None = None) -> bool:
    """Whether they must choose to be unblinded first. Losing the physician's role does not choose for them."""
    rater = rater or raters.standing(study, member.user)
    if rater.unblinded or study.state == Study.State.CLOSED:
        return False
    return raters.may_rate(member, rater) or rater.done > 0


def _same_pair(others: QuerySet[Pair] | QuerySet[SeenPair]) -> Exists:
    return Exists(others.filter(code_a=OuterRef("code_a"), code_b=OuterRef("code_b")))


def has_seen_scores(user: User) -> bool:
    return (
        Rater.objects.filter(user=user).exclude(unblinded=None).exists() or SeenPair.objects.filter(user=user).exists()
    )


def unseen(pairs: QuerySet[Pair], rater: Rater) -> QuerySet[Pair]:
    """Those whose scores the rater has not been let see in any study, present or deleted."""
    studies = Rater.objects.filter(user=rater.user_id, unblinded__isnull=False).values("study")
    seen = Pair.objects.filter(study__in=studies), SeenPair.objects.filter(user=rater.user_id)
    return pairs.filter(*(~_same_pair(others) for others in seen))


def remember_sight(study: Study) -> None:
    """Keep who has seen which pairs of a study that is about to be deleted."""
    for user_id in study.raters.exclude(unblinded=None).values_list("user", flat=True):
        pairs = Pair.objects.filter(study=study).exclude(_same_pair(SeenPair.objects.filter(user=user_id)))
        codes = list(pairs.order_by("code_a", "code_b").values_list("code_a", "code_b"))
        bulk.insert_rows(SeenPair, ["user_id", "code_a", "code_b"], ((user_id, *both) for both in codes))


def _rated_elsewhere(member: Membership, study: Study, rater: Rater) -> list[tuple[Membership, Study]]:
    """Other studies, of any project, in which they could answer one of this study's pairs, now or on reopening."""
    places, own = Membership.objects.filter(user=member.user), Rater.objects.filter(user=member.user)
    as_physician = Q(project__in=places.filter(is_physician=True).values("project"))
    as_before = Q(pk__in=own.filter(done__gt=0).values("study"))
    others = Study.objects.filter(as_physician | as_before, project__in=places.values("project"))
    found = []
    for other in others.exclude(pk=study.pk).exclude(pk__in=own.exclude(unblinded=None).values("study")):
        there, pairs, closed = places.get(project=other.project_id), other.pairs, other.state == Study.State.CLOSED
        if rater.unblinded or closed:  # they will be offered no more of these pairs, so only those held matter
            pairs = pairs.filter(assignments__rater__user=member.user)
        if (closed or is_blind(there, other)) and pairs.filter(_same_pair(Pair.objects.filter(study=study))).exists():
            found.append((there, other))
    return found


def also_ended(member: Membership, study: Study) -> list[Study]:
    """The other studies that they must stop rating in order to see this one."""
    if not member.has(*READERS):
        return []
    return [other for _, other in _rated_elsewhere(member, study, raters.standing(study, member.user))]


def require_sight(member: Membership, study: Study) -> None:
    """Admit a researcher or curator who is not blind, and remember that they have looked."""
    require_role(member, *READERS)
    rater = raters.standing(study, member.user)
    if is_blind(member, study, rater):
        raise BlindedError(study)
    elsewhere = _rated_elsewhere(member, study, rater)
    for there, other in elsewhere:
        if is_blind(there, other):
            raise BlindedError(other)
    if study.pair_count and (elsewhere or not rater.unblinded):
        unblind(member, study)


def require_sight_of_pair(member: Membership, *codes: str) -> None:
    """For scores that are worked out apart from any study: the rule of each of their studies that has this pair."""
    memberships = {other.project_id: other for other in member.user.memberships.select_related("project", "user")}
    studies = Study.objects.filter(project__in=memberships)
    having = Pair.objects.filter(study__in=studies, code_a=min(codes), code_b=max(codes)).values("study")
    found = [(memberships[study.project_id], study) for study in studies.filter(pk__in=having)]
    for there, study in found:
        if is_blind(there, study):
            raise BlindedError(study)
    for there, study in found:
        if there.has(*READERS):
            require_sight(there, study)


@transaction.atomic
def unblind(member: Membership, study: Study) -> None:
    """Let them see the results, which ends their rating here and in the studies that share its pairs."""
    require_role(member, *READERS)
    ended = [(member, study), *_rated_elsewhere(member, study, raters.standing(study, member.user))]
    for there, each in sorted(ended, key=lambda place: place[1].pk):  # in one order, so that locks cannot cross
        _freeze(there, each)


@transaction.atomic
def _freeze(member: Membership, study: Study) -> None:
    """Freeze their answers, and hand their open pairs to the other raters."""
    study = raters.locked(study)
    rater = raters.enrol(study, member.user)
    if rater.unblinded:
        return
    rater.unblinded = timezone.now()
    rater.save(update_fields=["unblinded"])
    raters.release(study, rater)
    audit.record(member, "unblinded", study, pairs_rated=rater.done)
