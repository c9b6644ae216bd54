"""The adjudication queue."""

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from annotations.studies import blinding, cards, frames
from annotations.studies.access import study_page
from annotations.studies.forms import RulingForm
from annotations.studies.models import Assignment, Study
from annotations.studies.services import adjudication


@study_page(*blinding.READERS)
def index(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    disputes = adjudication.disputes(study).with_columns(settled=pl.col("ruling").is_not_null())
    found = listing(
        request,
        disputes,
        search=["label_a", "label_b", "code_a", "code_b"],
        sorts={"ruling": "settled", "pair": "label_a"},
    )
    context = {
        "study": study,
        "listing": found,
        "rows": adjudication.with_answers(study, list(found.page)),
        "waiting": disputes.filter(settled=False)["pair"].to_list(),
        "total": disputes.height,
    }
    return render(request, "studies/disputes.html", context)


@study_page(Role.CURATOR)
def rule(request: HttpRequest, member: Membership, study: Study, pair_id: int) -> HttpResponse:
    pair = get_object_or_404(study.pairs, pk=pair_id)
    others = [other for other in adjudication.disputes(study, ruled=False)["pair"] if other != pair.pk]
    following = min(others, key=lambda other: (other < pair.pk, other), default=None)
    onward = study.url("rule", following) if following else study.url("disputes")
    ruling = next(iter(frames.rulings(study).filter(pair=pair.pk).to_dicts()), {})
    form = RulingForm(posted(request), initial={"comment": ruling.get("ruling_comment")})
    if form.is_valid():
        with errors_into(form):
            adjudication.rule(member, study, pair, **form.cleaned_data)
            if not form.cleaned_data["answer"]:
                return redirect(request.path)
            if not following:
                messages.success(request, "Every disagreement has a ruling.")
            return redirect(onward)
    named = {"pair": pair.pk, "code_a": pair.code_a, "label_a": pair.label_a, "label_b": pair.label_b}
    context = {
        "study": study,
        "form": form,
        "row": adjudication.with_answers(study, [named | ruling])[0],
        "card": cards.cards(study, [Assignment(pair=pair)])[0]["html"],
        "others": len(others),
        "onward": onward,
    }
    return render(request, "studies/rule.html", context)
