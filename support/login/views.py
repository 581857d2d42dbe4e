"""Logging in: a password, then a code if the user has a second factor or must have one."""

from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from support.core.errors import Refused

from . import proofs, sessions
from .account_views import Enrolling
from .factors import has_factor
from .forms import CodeForm, EnrolForm, LoginForm
from .models import LoginSettings
from .pages import Page


class LogIn(Page):
    """The only door: the admin's log-in page is this one too."""

    form_class = LoginForm
    template_name = "login/password.html"

    def submit(self, form: LoginForm) -> HttpResponse:
        user = proofs.user_with_password(self.request, **form.cleaned_data)
        if user is None:
            raise Refused(_("The username or the password is wrong. Capitals count in both."))
        if not (has_factor(user) or LoginSettings.is_factor_required()):
            return sessions.log_in(self.request, redirect(self.get_success_url()), user, proof="password")
        sessions.hold_halfway(self.request, user)
        return _onward("login:code" if has_factor(user) else "login:first_factor", self.get_success_url())


class SecondStep(Page):
    is_for_the_enrolled: bool

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        user = sessions.halfway_user(request)
        if user is None or has_factor(user) != self.is_for_the_enrolled:
            return _onward("login", self.get_success_url())
        self.user = user
        return super().dispatch(request, *args, **kwargs)


class EnterCode(SecondStep):
    is_for_the_enrolled = True
    form_class = CodeForm
    template_name = "login/code.html"

    def submit(self, form: CodeForm) -> HttpResponse:
        proofs.require_code(self.request, self.user, form.cleaned_data["code"])
        onward = redirect(self.get_success_url())
        return sessions.log_in(self.request, onward, self.user, proof="password and code")


class FirstFactor(Enrolling, SecondStep):
    """For someone who must have a second factor and has none."""

    is_for_the_enrolled = False
    extra_context = {"is_required": True}

    def get_form(self, form_class: Any = None) -> EnrolForm:
        form = EnrolForm(self.user, **self.get_form_kwargs())
        del form.fields["password"]  # They have only just given it.
        return form

    def submit(self, form: EnrolForm) -> HttpResponse:
        shown = self.enrol(self.user, self.step_in(form))
        return sessions.log_in(self.request, shown, self.user, proof="password and a new second factor")


def _onward(page: str, then: str) -> HttpResponseRedirect:
    return HttpResponseRedirect(reverse(page, query={"next": then}))
