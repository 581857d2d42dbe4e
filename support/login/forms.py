"""What the pages ask for. Passwords and codes are checked by the views, once all else is in order."""

from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UsernameField
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext_lazy

from .factors import has_factor

# Django has no Chinese for this message of its own, so our catalogue supplies it.
_LACKING = ngettext_lazy(
    "This password is too short. It must contain at least %d character.",
    "This password is too short. It must contain at least %d characters.",
)


def _password(label: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "current-password"})
    return forms.CharField(label=label, strip=False, widget=widget)


def _code(label: Any, help_text: Any = "", **attributes: Any) -> forms.CharField:
    attributes |= {"autocomplete": "one-time-code", "autocapitalize": "none", "spellcheck": "false"}
    return forms.CharField(
        label=label, help_text=help_text, max_length=40, widget=forms.TextInput(attributes)
    )


class LoginForm(forms.Form):
    username = UsernameField(label=_("Username"), max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = _password(_("Password"))


class CodeForm(forms.Form):
    code = _code(_("Code"), _("No phone at hand? Enter one of your recovery codes."), autofocus=True)


class ProofForm(forms.Form):
    """A browser that was left logged in must not be enough to change how its user logs in."""

    password = _password(_("Current password"))
    code = _code(_("Code from your current app"), _("Or one of your recovery codes."))

    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(**options)
        if not has_factor(user):
            del self.fields["code"]


class EnrolForm(ProofForm):
    new_code = _code(_("The six digits that the app shows"), inputmode="numeric")
    field_order = ["new_code"]


class PasswordForm(SetPasswordForm):
    def __init__(self, user: User, **options: Any) -> None:
        super().__init__(user, **options)
        self.fields["new_password1"].help_text = _(
            "At least 8 characters, not all digits, and neither a common password nor like your name."
        )
        self.fields["new_password2"].help_text = ""


class PasswordChangeForm(PasswordForm):
    old_password = _password(_("Current password"))
    field_order = ["old_password"]


class ResetForm(forms.Form):
    email = forms.EmailField(
        label=_("E-mail address"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )
