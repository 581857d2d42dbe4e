"""Changing a password, and mailing the link that lets someone who has forgotten theirs."""

from django.conf import settings
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from support.accounts.actions import audit
from support.core.background import wake
from support.core.mail import letter, was_sent


@transaction.atomic
def set_password(user: User, password: str, *, action: str) -> None:
    """This ends the user's sessions, and voids their reset links."""
    user.set_password(password)
    user.save(update_fields=["password"])
    audit(action, user, actor=user)


def can_mail_links() -> bool:
    """A link is never made from the request's Host, which its sender chooses."""
    return bool(settings.DEFAULT_FROM_EMAIL and settings.PUBLIC_URL)


def ask_for_reset(email: str) -> None:
    """Mail goes in the background, so that the answer's delay does not tell who has an account."""
    for user in PasswordResetForm().get_users(email):
        wake("support.login.tasks.mail_reset_link", f"{user.pk} {get_language()}")


def send_reset_link(user: User) -> None:
    # The token is in the query, which the proxy keeps out of its log.
    query = {"token": default_token_generator.make_token(user)}
    path = reverse("login:reset", args=[urlsafe_base64_encode(str(user.pk).encode())], query=query)
    subject, link = _("Reset your Switchboard password"), settings.PUBLIC_URL + path
    was_sent(letter(user.email, subject, "password_reset", username=user.username, link=link))
