"""How each study stands for one member, on the home page and the list of studies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from annotations.projects.models import Membership, Role
from annotations.projects.pages.summary import Summary
from annotations.studies import blinding, raters
from annotations.studies.access import TEAM
from annotations.studies.dashboard import hooks
from annotations.studies.models import Rater, Study
from annotations.studies.services import rating


@dataclass(frozen=True)
class Standing:
    """A member's own part in a study."""

    rater: Rater
    may_rate: bool
    is_blind: bool
    has_work: bool
    total: int


def _standing(member: Membership, study: Study, rater: Rater, has_work: bool, team: int) -> Standing:
    share = rating.likely_share(study, team) if rater.cursor < study.pair_count else 0
    total = max(rater.expected, share, rater.done + 1) if has_work else rater.done
    return Standing(rater, raters.may_rate(member, rater), blinding.is_blind(member, study, rater), has_work, total)


def standing(member: Membership, study: Study) -> Standing:
    rater = raters.standing(study, member.user)
    has_work = raters.may_rate(member, rater) and rating.has_work(study, rater)
    return _standing(member, study, rater, has_work, raters.able_to_rate(study).count())


def ratings_given(study: Study, known: Sequence[Rater] | None = None) -> tuple[int, int]:
    """How many ratings the study has, and how many it asks for."""
    done = [rater.done for rater in (study.raters.all() if known is None else known) if rater.done]
    shared = min(study.overlap, study.pair_count)
    team = max(len(done), study.raters_per_pair)
    return sum(done), max(sum(done), shared * team + (study.pair_count - shared) * study.raters_per_pair)


def _summary(member: Membership, study: Study, known: Sequence[Rater], physicians: int) -> Summary:
    rater = next((rater for rater in known if rater.user_id == member.user_id), Rater(study=study, user=member.user))
    given, asked = ratings_given(study, known)
    # The counters nearly always tell whether work is left, which spares a query for each study.
    has_work = max(rater.cursor, rater.done) < study.pair_count or rater.done < rater.expected
    if has_work and given == asked and raters.may_rate(member, rater):
        has_work = rating.has_work(study, rater)
    mine = _standing(member, study, rater, has_work, physicians)
    state, headline, action = study.get_state_display(), "", ("", "")
    if not study.pair_count and not study.is_running:
        state = "Needs attention" if study.job else "Waiting for pairs"
    if any(rater.simulated and rater.done for rater in known):
        state += ", with simulated raters"
    progress = (rater.done, mine.total, "pairs rated") if mine.may_rate else (given, asked, "ratings")
    if mine.may_rate and has_work and study.state == Study.State.OPEN:
        action = ("Rate pairs", study.url("rate"))
    elif member.is_researcher and study.pair_count and not mine.is_blind:
        # A headline tells nothing of any one pair, so passing it on the home page does not count as having looked.
        action, headline = ("Dashboard", study.url("dashboard")), hooks.headline(study)
    return Summary("Study", study.name, study.get_absolute_url(), state, *progress, headline, *action)


def visible(member: Membership) -> QuerySet[Study]:
    studies = member.project.studies.select_related("job")
    return studies if member.is_researcher else studies.exclude(pair_count=0)


def summarise(member: Membership, studies: Sequence[Study]) -> list[Summary]:
    known = defaultdict(list)
    for rater in Rater.objects.filter(study__in=studies):
        known[rater.study_id].append(rater)
    physicians = member.project.memberships.holding(Role.PHYSICIAN).count() if studies else 0
    return [_summary(member, study, known[study.pk], physicians) for study in studies]


def summaries(member: Membership) -> list[Summary]:
    return summarise(member, list(visible(member))) if member.has(*TEAM) else []
