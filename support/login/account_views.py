"""Where someone who is logged in looks after their own password and second factor."""

from contextlib import suppress
from typing import Any, cast

from cryptography.fernet import InvalidToken
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache

from agents_app.definitions.secrets import decrypt, encrypt
from support.core.errors import Refused
from support.core.sessions import StaffRequest

from . import codes, factors, proofs
from .browsers import remember_browser
from .forms import EnrolForm, PasswordChangeForm, ProofForm
from .models import LoginSettings, SecondFactor
from .pages import Page
from .passwords import set_password

_SEED = "login.seed"


@never_cache
@login_required
def account(request: StaffRequest) -> HttpResponse:
    factor = SecondFactor.objects.filter(user=request.user).first()
    context = {"factor": factor, "is_required": LoginSettings.is_factor_required()}
    return render(request, "login/account.html", context)


class AccountPage(LoginRequiredMixin, Page):
    next_page = "login:account"
    template_name = "login/change.html"
    form_class: Any = ProofForm

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.user}

    def prove(self, form: ProofForm) -> None:
        proofs.require_password(self.request, self.user, form.cleaned_data["password"])
        if "code" in form.fields:
            proofs.require_code(self.request, self.user, form.cleaned_data["code"])

    def done(self, news: str) -> HttpResponse:
        messages.success(self.request, news)
        return redirect(self.next_page)


class ChangePassword(AccountPage):
    form_class = PasswordChangeForm
    extra_context = {
        "title": gettext_lazy("Change your password"),
        "effect": gettext_lazy("You will be logged out everywhere else."),
    }

    def submit(self, form: PasswordChangeForm) -> HttpResponse:
        proofs.require_password(self.request, self.user, form.cleaned_data["old_password"])
        set_password(self.user, form.cleaned_data["new_password1"], action="password.changed")
        update_session_auth_hash(self.request, self.user)
        response = self.done(_("Your password has been changed."))
        remember_browser(self.request, response, self.user)
        return response


class Enrolling(Page):
    template_name = "login/enrol.html"

    def seed(self) -> str:
        """Each session has its own, so that nobody else who knows the password has seen it."""
        with suppress(KeyError, InvalidToken):
            return decrypt(self.request.session[_SEED])
        self.request.session[_SEED] = encrypt(seed := codes.new_seed())
        return seed

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        seed, name = self.seed(), cast(Any, self).user.username
        return super().get_context_data(
            qr_code=codes.qr_code(seed, name), key=codes.in_fours(seed), **context
        )

    def step_in(self, form: EnrolForm) -> int:
        if (step := codes.step_of(form.cleaned_data["new_code"], self.seed())) is None:
            raise Refused(
                _("Those are not the digits that we expect. Check that your phone's clock is right.")
            )
        return step

    def enrol(self, user: User, step: int) -> HttpResponse:
        fresh = factors.enrol(user, self.seed(), step, session_key=self.request.session.session_key)
        del self.request.session[_SEED]
        return _recovery_codes(self, fresh)


class Enrol(Enrolling, AccountPage):
    form_class = EnrolForm

    def submit(self, form: EnrolForm) -> HttpResponse:
        step = self.step_in(form)  # First, so that a slip here does not use up a recovery code.
        self.prove(form)
        return self.enrol(self.user, step)


class RenewCodes(AccountPage):
    extra_context = {
        "title": gettext_lazy("Make new recovery codes"),
        "effect": gettext_lazy("Your present recovery codes will stop working."),
    }

    def submit(self, form: ProofForm) -> HttpResponse:
        if "code" not in form.fields:
            return redirect("login:enrol")
        self.prove(form)
        return _recovery_codes(self, factors.renew_recovery_codes(self.user))


class TurnOff(AccountPage):
    extra_context = {
        "title": gettext_lazy("Turn off your second factor"),
        "effect": gettext_lazy("Your password alone will then open your account."),
    }

    def submit(self, form: ProofForm) -> HttpResponse:
        self.prove(form)
        factors.turn_off(self.user)
        return self.done(_("Your second factor is off."))


def _recovery_codes(page: Page, fresh: list[str]) -> HttpResponse:
    """Shown in the answer to the form itself, since they are kept nowhere."""
    return render(page.request, "login/recovery_codes.html", {"codes": fresh, "next": page.get_success_url()})
