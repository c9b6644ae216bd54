"""How pages and endpoints find a study, with or without the blinding rule."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from rest_framework.request import Request

from annotations.projects.access import View, requires
from annotations.projects.api.base import ProjectViewSet
from annotations.projects.models import Membership, Role
from annotations.studies import blinding
from annotations.studies.models import Study

TEAM = (Role.PHYSICIAN, Role.CURATOR, Role.RESEARCHER)


def find_study(member: Membership, study_id: int) -> Study:
    return get_object_or_404(
        member.project.studies.select_related("release").defer("note_types", "practice"), pk=study_id
    )


def study_page(*roles: Role, blinded: bool = True) -> Callable[[View], View]:
    """`requires`, for `view(request, member, study)`. With `blinded=False` it must show no score or answer."""

    def decorate(view: View) -> View:
        @wraps(view)
        def found(request: HttpRequest, member: Membership, study_id: int, **kwargs: Any) -> HttpResponseBase:
            study = find_study(member, study_id)
            if blinded:
                try:
                    blinding.require_sight(member, study)
                except blinding.BlindedError:
                    context = {
                        "rates_here": blinding.is_blind(member, study),
                        "others": blinding.also_ended(member, study),
                    }
                    return render(request, "studies/blind.html", {"study": study, **context}, status=403)
            return view(request, member, study, **kwargs)

        return requires(*roles)(found)

    return decorate


class StudyViewSet(ProjectViewSet):
    """An endpoint under `studies/<study_id>/`. Set `blinded = False` only if it shows no score or other's answer."""

    blinded = True
    study: Study

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        self.study = find_study(self.member, self.kwargs["study_id"])
        if self.blinded:
            blinding.require_sight(self.member, self.study)
