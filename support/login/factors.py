"""Setting up, using and removing a second factor."""

import logging

from cryptography.fernet import InvalidToken
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from agents_app.definitions.secrets import decrypt, encrypt
from support.accounts.actions import audit
from support.core.errors import Refused

from . import codes
from .models import LoginSettings, SecondFactor
from .sessions import end_sessions

logger = logging.getLogger(__name__)


def has_factor(user: User) -> bool:
    return SecondFactor.objects.filter(user=user).exists()


@transaction.atomic
def enrol(user: User, seed: str, step: int, *, session_key: str | None) -> list[str]:
    """Replace any earlier factor, end the sessions that it or no factor opened, and return recovery codes."""
    values = {"seed": encrypt(seed), "last_step": step, "created_at": timezone.now()}
    factor, is_first = SecondFactor.objects.update_or_create(user=user, defaults=values)
    end_sessions([user.pk], sparing=session_key)
    audit("second_factor.enrolled" if is_first else "second_factor.replaced", user, actor=user)
    return _give_recovery_codes(factor)


@transaction.atomic
def spend_code(user: User, code: str) -> bool:
    """Whether this is the app's code or a recovery code. Neither works a second time."""
    if (factor := SecondFactor.objects.select_for_update().filter(user=user).first()) is None:
        return False
    if (digest := codes.recovery_digest(code, user.pk)) in factor.recovery_digests:
        factor.recovery_digests.remove(digest)
        audit("second_factor.recovery_code_used", user, actor=user, left=len(factor.recovery_digests))
    elif (step := codes.step_of(code, _seed_of(factor), after=factor.last_step)) is not None:
        factor.last_step = step
    else:
        return False
    factor.save(update_fields=["recovery_digests", "last_step"])
    return True


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    audit("second_factor.codes_renewed", user, actor=user)
    return _give_recovery_codes(SecondFactor.objects.select_for_update().get(user=user))


@transaction.atomic
def turn_off(user: User) -> None:
    if LoginSettings.is_factor_required():
        raise Refused(_("This desk requires a second factor of everyone."))
    SecondFactor.objects.filter(user=user).delete()
    audit("second_factor.removed", user, actor=user)


@transaction.atomic
def reset_factor(user: User, *, by: User | None) -> bool:
    """For a lost phone, which may itself be logged in. Says whether there was a factor."""
    if not SecondFactor.objects.filter(user=user).delete()[0]:
        return False
    end_sessions([user.pk])
    audit("second_factor.reset", user, actor=by)
    return True


def log_out_those_without() -> None:
    end_sessions(User.objects.filter(second_factor=None).values_list("pk", flat=True))


def _give_recovery_codes(factor: SecondFactor) -> list[str]:
    fresh = codes.new_recovery_codes()
    factor.recovery_digests = [codes.recovery_digest(code, factor.user_id) for code in fresh]
    factor.save(update_fields=["recovery_digests"])
    return fresh


def _seed_of(factor: SecondFactor) -> str:
    try:
        return decrypt(factor.seed)
    except InvalidToken:
        logger.error("A second factor cannot be read. Put the earlier SECRET_KEY in SECRET_KEY_FALLBACKS.")
        message = _(
            "Your app's codes cannot be checked. Use a recovery code, or ask an administrator for help."
        )
        raise Refused(message) from None
