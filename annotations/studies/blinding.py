"""The one rule on who may see a study's scores and other people's answers.

Whoever may still rate sees neither. Whoever has seen them is recorded as unblinded, and cannot rate or change an
answer in that study again. Every page, endpoint and export that shows either calls `require_sight` first.
"""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.models import Membership, Role
from annotations.studies import raters
from annotations.studies.models import Pair, Rater, Study

READERS = (Role.RESEARCHER, Role.CURATOR)


class BlindedError(PermissionDenied):
    def __init__(self, study: Study) -> None:
        super().__init__(
            f"You rate pairs in “{study}”, so its scores and other people's answers are hidden from you. "
            "To see them, finish or give up rating it on the study's page."
        )


def is_blind(member: Membership, study: Study, rater: Rater | None = None) -> bool:
    """Whether they must choose to be unblinded first. Losing the physician's role does not choose for them."""
    rater = rater or raters.standing(study, member.user)
    if rater.unblinded or study.state == Study.State.CLOSED:
        return False
    return raters.may_rate(member, rater) or rater.done > 0


def require_sight(member: Membership, study: Study) -> None:
    """Admit a researcher or curator who is not blind, and remember that they have looked. Usually one query."""
    require_role(member, *READERS)
    rater = raters.standing(study, member.user)
    if rater.unblinded:
        return
    if is_blind(member, study, rater):
        raise BlindedError(study)
    if study.pair_count:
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
    """Freeze their answers, hand their open pairs to the other raters, and let them see the results."""
    require_role(member, *READERS)
    study = raters.locked(study)
    rater = raters.enrol(study, member.user)
    if rater.unblinded:
        return
    rater.unblinded = timezone.now()
    rater.save(update_fields=["unblinded"])
    raters.release(study, rater)
    audit.record(member, "unblinded", study, pairs_rated=rater.done)
