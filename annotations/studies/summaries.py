"""How each study stands for one member, on its own page, the list of studies and the home page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_

from django.db.models import Count, Exists, Q, QuerySet

from annotations.projects.models import Membership, Role
from annotations.projects.pages.summary import Summary
from annotations.studies import blinding, raters
from annotations.studies.access import TEAM
from annotations.studies.dashboard.results import headline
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


def standing(member: Membership, study: Study) -> Standing:
    rater = raters.standing(study, member.user)
    may_rate = raters.may_rate(member, rater)
    total = rating.likely_total(study, rater) if may_rate else rater.done
    has_work = may_rate and (total > rater.done or rating.free_pairs(study, rater).exists())
    total = max(total, rater.done + has_work)
    return Standing(rater, may_rate, blinding.is_blind(member, study, rater), has_work, total)


def ratings_given(study: Study, team: Sequence[Rater] | Sequence[raters.TeamMember]) -> tuple[int, int]:
    """How many answers the study has, and how many it asks for. A skip is no answer."""
    answered = [rater.answered for rater in team if rater.answered]
    shared = min(study.overlap, study.pair_count)
    asked = shared * max(len(answered), study.raters_per_pair) + (study.pair_count - shared) * study.raters_per_pair
    return sum(answered), max(sum(answered), asked)


@dataclass(frozen=True)
class _Row:
    """One study of a list, which goes by the raters' counters so that its queries do not grow."""

    member: Membership
    study: Study
    rater: Rater
    team: Sequence[Rater]

    @property
    def may_rate(self) -> bool:
        return raters.may_rate(self.member, self.rater)

    @property
    def holds_pairs(self) -> bool:
        return self.rater.done < self.rater.expected

    def likely_total(self, physicians: int, withheld: bool) -> int:
        """0 if the counters cannot tell, as when pairs may be withheld from someone who has yet to open their queue."""
        if self.holds_pairs:
            return self.rater.expected
        given, asked = ratings_given(self.study, self.team)
        share = min(rating.likely_share(self.study, physicians), self.rater.done + asked - given)
        return share if share > self.rater.done and not withheld else 0

    def summary(self, has_work: bool, total: int) -> Summary:
        study, state, figure, action = self.study, self.study.status, "", ("", "")
        if any(rater.simulated and rater.done for rater in self.team):
            state += ", with simulated raters"
        if self.may_rate:
            progress = (self.rater.done, total if has_work else self.rater.done, "pairs rated")
        else:
            progress = (*ratings_given(study, self.team), "ratings")
        if has_work and study.state == Study.State.OPEN:
            action = ("Rate pairs", study.url("rate"))
        elif self.member.is_researcher and study.pair_count and not blinding.is_blind(self.member, study, self.rater):
            # A headline tells nothing of any one pair, so passing it on the home page does not count as having looked.
            action, figure = ("Dashboard", study.url("dashboard")), headline(study)
        return Summary("Study", study.name, study.get_absolute_url(), state, *progress, figure, *action)


def _with_work(rows: Sequence[_Row]) -> set[int]:
    """The ids of the studies in which the member has pairs to rate, in one query."""
    rows = [row for row in rows if row.may_rate]
    found = {row.study.pk for row in rows if row.holds_pairs}
    unsure = [row for row in rows if not row.holds_pairs and row.rater.cursor < row.study.pair_count]
    if tests := [Q(pk=row.study.pk) & Exists(rating.free_pairs(row.study, row.rater)) for row in unsure]:
        found.update(Study.objects.filter(reduce(or_, tests)).values_list("pk", flat=True))
    return found


def summarise(members: Mapping[int, Membership], studies: Sequence[Study]) -> list[Summary]:
    """`members` holds one person's memberships, by the id of the project."""
    if not studies:
        return []
    user, teams = members[studies[0].project_id].user, defaultdict(list)
    for rater in Rater.objects.filter(study__in=studies):
        teams[rater.study_id].append(rater)
    rows = []
    for study in studies:
        own = next((rater for rater in teams[study.pk] if rater.user_id == user.pk), Rater(study=study, user=user))
        rows.append(_Row(members[study.project_id], study, own, teams[study.pk]))
    everyone = Membership.objects.holding(Role.PHYSICIAN).filter(project__in=members).order_by()
    physicians = dict(everyone.values_list("project").annotate(Count("pk")))
    with_work, withheld = _with_work(rows), blinding.has_seen_scores(user)
    return [
        row.summary(row.study.pk in with_work, row.likely_total(physicians.get(row.study.project_id, 0), withheld))
        for row in rows
    ]


def visible(*members: Membership) -> QuerySet[Study]:
    """Only a researcher sees a study that has no pairs yet."""
    studies = Study.objects.filter(project__in=[member.project_id for member in members if member.has(*TEAM)])
    researching = [member.project_id for member in members if member.is_researcher]
    return studies.filter(Q(project__in=researching) | Q(pair_count__gt=0)).select_related("job")


def by_project(members: Sequence[Membership]) -> dict[int, list[Summary]]:
    """The studies of each of one person's projects, by its id."""
    studies = list(visible(*members))
    found: dict[int, list[Summary]] = {member.project_id: [] for member in members}
    for study, summary in zip(studies, summarise({it.project_id: it for it in members}, studies), strict=True):
        found[study.project_id].append(summary)
    return found
