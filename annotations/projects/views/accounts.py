"""A person's own account, and the administrator's list of everyone."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from knox.models import AuthToken

from annotations.projects import accounts
from annotations.projects.access import require_administrator, signed_in
from annotations.projects.forms import NewAccountForm, ProfileForm
from annotations.projects.models import User
from annotations.projects.pages.forms import posted
from annotations.projects.pages.listing import listing


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, "django.contrib.auth.backends.ModelBackend")


@login_not_required
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    accounts.check_setup_secret(secret)
    form = NewAccountForm(posted(request))
    if form.is_valid():
        user = form.save(commit=False)
        accounts.create_administrator(secret, user)
        sign_in_as(request, user)
        return redirect("site:home")
    return render(request, "registration/setup.html", {"form": form})


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.EMAIL_HOST:
        return render(request, "registration/password_reset_no_email.html")
    return auth_views.PasswordResetView.as_view()(request)  # type: ignore[return-value]


class ChoosePassword(auth_views.PasswordResetConfirmView):
    def form_valid(self, form: "SetPasswordForm[User]") -> HttpResponse:
        accounts.recover(form.user)
        return super().form_valid(form)


def _account_page(request: HttpRequest, form: ProfileForm, new_token: str = "") -> HttpResponse:
    tokens = AuthToken.objects.filter(user=request.user).order_by("-created")
    return render(request, "projects/account.html", {"form": form, "tokens": tokens, "new_token": new_token})


def account(request: HttpRequest) -> HttpResponse:
    form = ProfileForm(posted(request), instance=signed_in(request))
    if form.is_valid():
        form.save()
        messages.success(request, "Saved.")
        return redirect("account")
    return _account_page(request, form)


@require_POST
def create_token(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    return _account_page(request, ProfileForm(instance=user), accounts.create_token(user)[1])


@require_POST
def revoke_token(request: HttpRequest, key: str) -> HttpResponse:
    accounts.revoke_token(signed_in(request), get_object_or_404(AuthToken, user=request.user, token_key=key))
    messages.success(request, "The token no longer works.")
    return redirect("account")


def everyone(request: HttpRequest) -> HttpResponse:
    require_administrator(signed_in(request))
    people = listing(
        request,
        User.objects.all(),
        search=["name", "username", "email"],
        sorts={"username": "username", "name": "name", "seen": "last_login"},
    )
    return render(request, "projects/everyone.html", {"listing": people})


@require_POST
def set_active(request: HttpRequest, user_id: int) -> HttpResponse:
    require_administrator(signed_in(request))
    user = get_object_or_404(User, pk=user_id)
    accounts.set_active(signed_in(request), user, request.POST.get("active") == "true")
    messages.success(request, f"{user} can sign in again." if user.is_active else f"{user} can no longer sign in.")
    return redirect("everyone")


@require_POST
def password_link(request: HttpRequest, user_id: int) -> HttpResponse:
    require_administrator(signed_in(request))
    user = get_object_or_404(User, pk=user_id)
    link = request.build_absolute_uri(accounts.password_path(signed_in(request), user))
    return render(request, "projects/password_link.html", {"person": user, "link": link})
