"""These routes have no namespace, because Django's own views look them up by name."""

from django.conf import settings
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from mozilla_django_oidc.views import OIDCAuthenticationCallbackView, OIDCAuthenticationRequestView

from annotations.projects.accounts import setup_path
from annotations.projects.forms import SignInForm
from annotations.projects.views import accounts

sign_in = auth.LoginView.as_view(form_class=SignInForm, extra_context={"needs_setup": lambda: bool(setup_path())})

urlpatterns = [
    path("sign-in/", sign_in, name="login"),
    path("sign-out/", auth.LogoutView.as_view(), name="logout"),
    path("setup/<str:secret>/", accounts.setup, name="setup"),
    path("password/forgotten/", accounts.reset_password, name="password_reset"),
    path("password/forgotten/sent/", auth.PasswordResetDoneView.as_view(), name="password_reset_done"),
    path("password/reset/<uidb64>/<token>/", accounts.ChoosePassword.as_view(), name="password_reset_confirm"),
    path("password/reset/done/", auth.PasswordResetCompleteView.as_view(), name="password_reset_complete"),
    path("account/", accounts.account, name="account"),
    path("account/password/", auth.PasswordChangeView.as_view(), name="password_change"),
    path("account/password/done/", auth.PasswordChangeDoneView.as_view(), name="password_change_done"),
    path("account/tokens/", accounts.create_token, name="create-token"),
    path("account/tokens/<str:key>/revoke/", accounts.revoke_token, name="revoke-token"),
    path("people/", accounts.everyone, name="everyone"),
    path("people/<int:user_id>/active/", accounts.set_active, name="set-active"),
    path("people/<int:user_id>/password-link/", accounts.password_link, name="password-link"),
]

if settings.OIDC_RP_CLIENT_ID:
    start, finish = OIDCAuthenticationRequestView.as_view(), OIDCAuthenticationCallbackView.as_view()
    urlpatterns += [
        path("sso/", login_not_required(start), name="oidc_authentication_init"),
        path("sso/callback/", login_not_required(finish), name="oidc_authentication_callback"),
    ]
