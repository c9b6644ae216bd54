import time
from collections.abc import Callable
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect

from annotations.projects.errors import explain
from scoring.errors import InputError


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """When a part of a page finds the session expired, the whole page goes to sign in, and comes back afterwards."""

    def handle_no_permission(  # type: ignore[override]
        self, request: HttpRequest, view_func: Callable[..., HttpResponseBase]
    ) -> HttpResponseBase:
        if page := request.headers.get("HX-Current-URL"):
            return HttpResponseClientRedirect(redirect_to_login(urlsplit(page).path).url)
        return super().handle_no_permission(request, view_func)


class PrivateSessionMiddleware(MiddlewareMixin):
    """Keeps pages out of a shared computer's cache, and renews the session while a person, not a poll, is active."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        add_never_cache_headers(response)
        if request.session.session_key and request.user.is_authenticated and "X-Poll" not in request.headers:
            minute = int(time.time() // 60)
            if request.session.get("active") != minute:  # one write a minute, not one a request
                request.session["active"] = minute
        return response


class RefusalMiddleware(MiddlewareMixin):
    """Shows a service's refusal on the page that sent the form, so that views need not catch it."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        refusal = explain(exception)
        if refusal is None:
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(refusal.message, content_type="text/plain; charset=utf-8", status=refusal.status)
        back = request.headers.get("Referer", "")
        from_a_form = request.method == "POST" and url_has_allowed_host_and_scheme(back, {request.get_host()})
        if from_a_form and isinstance(exception, InputError):
            messages.error(request, refusal.message)
            return redirect(back)
        return render(request, "refused.html", {"message": refusal.message}, status=refusal.status)
