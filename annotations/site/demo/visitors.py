"""The accounts that a visitor tries. They have no password: a link made from the demo's own key signs them in."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.views.decorators.http import require_POST

from annotations.projects.models import Membership, Role
from annotations.projects.views.accounts import sign_in_as


def _secret() -> str:
    return salted_hmac("demo sign-in", "", algorithm="sha256").hexdigest()[:24]


def sign_in_path(role: Role) -> str:
    return reverse("site:demo-enter", args=[role.value, _secret()])


def _become(request: HttpRequest, role: str) -> HttpResponse:
    if not settings.DEMO or role not in Role.values:
        raise Http404
    member = get_object_or_404(Membership.objects.holding(Role(role)).filter(user__username=role).order_by("pk")[:1])
    sign_in_as(request, member.user)
    return redirect(member.project)


@login_not_required
def enter(request: HttpRequest, role: str, secret: str) -> HttpResponse:
    if not constant_time_compare(secret, _secret()):
        raise Http404
    return _become(request, role)


@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    return _become(request, request.POST.get("role", ""))
