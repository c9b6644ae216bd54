"""Projects, their people and their audit trail."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotations.projects import audit, people
from annotations.projects.access import requires, signed_in
from annotations.projects.forms import InvitationForm, NewAccountForm, ProjectForm, RolesForm
from annotations.projects.models import Membership, Role, User
from annotations.projects.pages.forms import posted
from annotations.projects.pages.listing import listing
from annotations.projects.views.accounts import sign_in_as


def create(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(posted(request))
    if form.is_valid():
        return redirect(people.create_project(signed_in(request), **form.cleaned_data).project)
    return render(request, "projects/create.html", {"form": form})


@requires(Role.OWNER)
def change(request: HttpRequest, member: Membership) -> HttpResponse:
    form = ProjectForm(posted(request), initial=vars(member.project))
    if form.is_valid():
        return redirect(people.change_project(member, **form.cleaned_data))
    return render(request, "projects/change.html", {"form": form})


@requires(Role.OWNER)
def members(request: HttpRequest, member: Membership) -> HttpResponse:
    form = InvitationForm(posted(request), initial={"roles": [Role.PHYSICIAN]})
    link, sent = "", False
    if form.is_valid():
        _, link, sent = people.invite(request, member, **form.cleaned_data)
    team = listing(
        request,
        member.project.memberships.select_related("user"),
        search=["user__name", "user__username"],
        sorts={"name": "user__name", "seen": "user__last_login"},
    )
    invitations = member.project.invitations.filter(expires__gt=timezone.now())
    context = {"listing": team, "form": form, "link": link, "sent": sent, "invitations": invitations}
    return render(request, "projects/members.html", context)


@requires(Role.OWNER)
def roles(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = get_object_or_404(member.project.memberships, pk=member_id)
    form = RolesForm(posted(request), initial={"roles": other.roles})
    if form.is_valid():
        changed = people.set_roles(member, other.user, form.cleaned_data["roles"])
        messages.success(request, f"Saved the roles of {other.user}." if changed.roles else f"Removed {other.user}.")
        if other == member and not changed.is_owner:
            return redirect("site:home")
        return redirect("projects:members", member.project_id)
    return render(request, "projects/roles.html", {"form": form, "other": other})


@requires(Role.OWNER)
@require_POST
def withdraw_invitation(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    people.withdraw_invitation(member, get_object_or_404(member.project.invitations, pk=invitation_id))
    return redirect("projects:members", member.project_id)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = people.find_invitation(secret)
    form = NewAccountForm(posted(request), initial={"email": invitation.email})
    if isinstance(request.user, User):
        if request.method == "POST":
            return redirect(people.accept_invitation(invitation, request.user).project)
    elif form.is_valid():
        member = people.accept_invitation(invitation, form.save(commit=False))
        sign_in_as(request, member.user)
        return redirect(member.project)
    return render(request, "registration/join.html", {"form": form, "invitation": invitation})


@requires(Role.OWNER)
def trail(request: HttpRequest, member: Membership) -> HttpResponse:
    everything = member.project.audit_events.select_related("user")
    events = listing(
        request,
        audit.AuditFilter(request.GET, everything).qs,
        search=audit.SEARCH_FIELDS,
        sorts={"time": "pk", "person": "user__username", "action": "action"},
        default="-time",
    )
    actions = everything.order_by("action").values_list("action", flat=True).distinct()
    return render(request, "projects/trail.html", {"listing": events, "actions": actions})
