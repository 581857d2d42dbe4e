"""A forgotten password. The link sets a new one and logs nobody in, so a second factor is still asked for."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from . import throttle
from .browsers import remember_browser
from .forms import PasswordForm, ResetForm
from .models import Attempt
from .pages import Page
from .passwords import ask_for_reset, can_mail_links, set_password
from .proofs import attempt


class Forgot(Page):
    form_class = ResetForm
    template_name = "login/forgot.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not can_mail_links():
            return render(request, "login/no_mail.html")
        return super().dispatch(request, *args, **kwargs)

    def submit(self, form: ResetForm) -> HttpResponse:
        email = form.cleaned_data["email"]
        throttle.count(attempt(self.request, Attempt.Kind.RESET, email.casefold()))
        ask_for_reset(email)
        news = _("If an account has that address, a link is on its way. It works for an hour.")
        messages.success(self.request, news)
        return redirect("login")


class Reset(PasswordResetConfirmView):
    form_class = PasswordForm
    template_name = "login/reset.html"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Django moves a good token into the session, and comes back here without it."""
        token = request.GET.get("token") or self.reset_url_token
        return super().dispatch(request, *args, token=token, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        set_password(form.user, form.cleaned_data["new_password1"], action="password.reset")
        messages.success(self.request, _("Your password has been changed."))
        response = redirect("login")
        remember_browser(self.request, response, form.user)  # So this is also a way out of a lock-out.
        return response
