"""Who rates a study, and the lock under which their queues change."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, F, QuerySet
from django.http import Http404

from annotations.projects.models import Membership, Role, User
from annotations.studies.models import Assignment, Pair, Rater, Study
from annotations.studies.models.ratings import SIMULATED


def locked(study: Study) -> Study:
    """The study as it is now, held until the transaction ends. Every write to a study starts here."""
    try:
        return Study.objects.select_for_update().get(pk=study.pk)
    except Study.DoesNotExist:
        raise Http404 from None


def revise(study: Study, **changes: object) -> None:
    """Save `changes` to a locked study, and tell whoever watches its revision."""
    changes.setdefault("revision", study.revision + 1)
    Study.objects.filter(pk=study.pk).update(**changes)
    for name, value in changes.items():
        setattr(study, name, value)


def standing(study: Study, user: User) -> Rater:
    """Their row, or an unsaved one if they have had nothing to do with the study yet."""
    return Rater.objects.filter(study=study, user=user).first() or Rater(study=study, user=user)


def enrol(study: Study, user: User) -> Rater:
    """Their row in a locked study, saved under a name that no other rater has."""
    rater = standing(study, user)
    if rater.pk is None:
        mark = SIMULATED if user.is_simulated and "simulated" not in str(user).lower() else ""
        taken = set(study.raters.values_list("name", flat=True))
        names = [f"{user}{mark}", *(f"{user} {number}{mark}" for number in range(2, len(taken) + 2))]
        rater.name, rater.simulated = next(name for name in names if name not in taken), user.is_simulated
        rater.save()
    return rater


def may_rate(member: Membership, rater: Rater) -> bool:
    return member.is_physician and not rater.removed and not rater.unblinded


def physicians(study: Study) -> QuerySet[Membership]:
    return Membership.objects.holding(Role.PHYSICIAN).filter(project=study.project_id).select_related("user")


def able_to_rate(study: Study) -> QuerySet[Membership]:
    """Everyone of whom `may_rate` holds."""
    out = study.raters.exclude(removed=False, unblinded=None).exclude(user=None).values("user")
    return physicians(study).exclude(user__in=out)


def offer_again(study: Study, pair: Pair | None = None) -> None:
    """Have the raters look again at a pair that has come free, or at all of them."""
    if pair is None:
        study.raters.update(cursor=0)
    else:
        study.raters.filter(cursor__gt=pair.number).exclude(assignments__pair=pair).update(cursor=pair.number)


def release(study: Study, rater: Rater) -> None:
    """Hand a rater's open pairs back to the others. Their answers stay."""
    held = rater.assignments.filter(answer="")
    if Pair.objects.filter(pk__in=held.values("pair")).update(claims=F("claims") - 1):
        held.delete()
        offer_again(study)


@dataclass(frozen=True)
class TeamMember:
    user: int | None
    name: str
    simulated: bool
    is_physician: bool
    rates: bool
    unblinded: datetime | None
    answered: int
    skipped: int
    open: int

    @property
    def assigned(self) -> int:
        return self.answered + self.skipped + self.open


def team(study: Study) -> list[TeamMember]:
    """The project's physicians, and anyone else who has pairs in the study."""
    members = {member.user_id: member for member in physicians(study)}
    held = Assignment.objects.filter(rater__in=study.raters.all(), answer="").order_by()
    open_pairs = dict(held.values_list("rater").annotate(Count("pk")))
    rows = [rater for rater in study.raters.all() if rater.user_id in members or rater.done or rater.pk in open_pairs]
    for user_id in members.keys() - {rater.user_id for rater in rows}:
        user = members[user_id].user
        rows.append(Rater(user=user, name=str(user), simulated=user.is_simulated))
    return [
        TeamMember(
            user=rater.user_id,
            name=rater.name,
            simulated=rater.simulated,
            is_physician=rater.user_id in members,
            rates=rater.user_id in members and may_rate(members[rater.user_id], rater),
            unblinded=rater.unblinded,
            answered=rater.answered,
            skipped=rater.skipped,
            open=open_pairs.get(rater.pk, 0),
        )
        for rater in sorted(rows, key=lambda rater: rater.name)
    ]
