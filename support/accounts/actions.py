import hashlib
import secrets
from collections.abc import Collection
from typing import Any

from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F

from support.core.errors import Refused

from .models import ApiKey, AuditEntry
from .roles import ROLES


def audit(action: str, subject: models.Model, *, actor: User | None, **details: Any) -> None:
    """Record an action. Keep customers' words out of `details`: the log cannot be redacted."""
    name = f"{subject._meta.model_name} {subject.pk}"
    AuditEntry.objects.create(actor=actor, action=action, subject=name, details=details)


def display_name(user: User) -> str:
    return user.first_name or user.username


def is_service_account(user: User) -> bool:
    return user.api_keys.exists()


@transaction.atomic
def create_api_key(name: str, roles: Collection[str]) -> str:
    """Make a service account with these roles, and return its key, which is not stored."""
    if unknown := set(roles) - ROLES.keys():
        raise Refused(f"There is no role “{min(unknown)}”. Choose from {', '.join(ROLES)}.")
    account = User(username=name)
    account.set_unusable_password()
    try:
        account.full_clean()
    except ValidationError as error:
        raise Refused(f"“{name}” cannot name a service account. {' '.join(error.messages)}") from None
    account.save()
    account.groups.set(Group.objects.filter(name__in=roles))
    key = f"sb_{secrets.token_urlsafe(32)}"
    row = ApiKey.objects.create(account=account, prefix=key[:9], digest=_digest(key))
    audit("apikey.created", row, actor=None, account=name, roles=sorted(roles))
    return key


def account_for_key(key: str) -> tuple[User, set[str]] | None:
    """The key's account, and the permissions that its roles give it."""
    rows = list(
        User.objects.filter(api_keys__digest=_digest(key), is_active=True).annotate(role=F("groups__name"))
    )
    return (rows[0], {permission for row in rows for permission in ROLES.get(row.role, ())}) if rows else None


def _digest(key: str) -> str:
    # A fast hash is enough for 256 random bits.
    return hashlib.sha256(key.encode()).hexdigest()
