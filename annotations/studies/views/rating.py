"""A physician's pages. They show no score and nobody else's answer."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotations.projects.models import Membership, Role
from annotations.projects.pages.listing import listing
from annotations.studies import blinding, cards, raters, summaries
from annotations.studies.access import study_page
from annotations.studies.models import Answer, Study
from annotations.studies.services import rating


@study_page(Role.PHYSICIAN, blinded=False)
def rate(request: HttpRequest, member: Membership, study: Study, assignment_id: int | None = None) -> HttpResponse:
    """The queue or, with an id, one pair that they have answered."""
    rater = raters.standing(study, member.user)
    setup: dict[str, object] = {
        "store": f"simweb:{study.uid}:{member.user_id}",
        "queue": reverse("api:study-queue-list", args=[study.project_id, study.pk]),
        "answers": study.url("answers"),
        "ahead": rating.AHEAD,
    }
    if assignment_id is not None:
        assignment = get_object_or_404(rating.own_assignments(member, study), pk=assignment_id)
        setup["review"] = cards.cards(study, [assignment])[0]
    elif not rater.done:
        setup["practice"] = cards.practice_cards(study)
    others = blinding.also_ended(member, study)
    return render(request, "studies/rate.html", {"study": study, "setup": setup, "others": others})


@study_page(Role.PHYSICIAN, blinded=False)
def answers(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    given, chosen = rating.own_assignments(member, study).exclude(answer=""), request.GET.get("answer")
    found = listing(
        request,
        given.filter(answer=chosen) if chosen in Answer.values else given,
        search=["pair__label_a", "pair__label_b", "pair__code_a", "pair__code_b", "comment"],
        sorts={"order": "pk", "pair": "pair__label_a", "answer": "answer"},
        default="-order",
    )
    mine = summaries.standing(member, study)
    context = {
        "study": study,
        "listing": found,
        "rater": mine.rater,
        "has_work": mine.has_work,
        "may_change": mine.may_rate and study.state == Study.State.OPEN,
        "answers": Answer.choices,
    }
    return render(request, "studies/answers.html", context)
