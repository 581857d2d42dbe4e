import hashlib
import secrets
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import Group, User
from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from agents_app.definitions.prepared import prepared
from support.core.errors import Refused

from .models import ApiKey, AuditEntry
from .roles import ROLES

PREFIX_LENGTH = 9
USE_NOTED_EVERY = timedelta(minutes=1)


def subject_of(row: models.Model) -> str:
    return f"{row._meta.model_name} {row.pk}"


def audit(action: str, subject: models.Model, /, *, actor: User | None, **details: Any) -> None:
    """Record an action. Keep customers' words out of `details`: the log cannot be redacted."""
    AuditEntry.objects.create(actor=actor, action=action, subject=subject_of(subject), details=details)


def display_name(user: User) -> str:
    return user.first_name or user.username


def is_service_account(user: User) -> bool:
    return user.api_keys.exists()


def service_accounts() -> QuerySet[User]:
    """Those that nobody can log in to. A person's account gets no key, which would pass by their log-in."""
    return User.objects.filter(
        password__startswith=UNUSABLE_PASSWORD_PREFIX, is_staff=False, is_superuser=False, is_active=True
    )


@transaction.atomic
def create_api_key(name: str, roles: Collection[str], *, by: User | None = None) -> str:
    """Make a service account with these roles, and return its key, which is not stored."""
    if unknown := set(roles) - ROLES.keys():
        raise Refused(f"There is no role “{min(unknown)}”. Choose from {', '.join(ROLES)}.")
    account = User(username=name)
    account.set_unusable_password()
    try:
        account.full_clean()
    except ValidationError as error:
        message = gettext("“%(name)s” cannot name a service account. %(cause)s")
        raise Refused(message % {"name": name, "cause": " ".join(error.messages)}) from None
    account.save()
    account.groups.set(Group.objects.filter(name__in=roles))
    return add_api_key(account, by=by)


@transaction.atomic
def add_api_key(account: User, *, by: User | None = None) -> str:
    """Another key for a service account. Its others work until they are revoked."""
    key = f"sb_{secrets.token_urlsafe(32)}"
    row = ApiKey.objects.create(account=account, prefix=key[:PREFIX_LENGTH], digest=_digest(key))
    roles = sorted(account.groups.values_list("name", flat=True))
    audit("apikey.created", row, actor=by, account=account.username, key=str(row), roles=roles)
    return key


@transaction.atomic
def revoke_api_key(key: ApiKey, *, by: User | None = None) -> None:
    audit("apikey.revoked", key, actor=by, account=key.account.username, key=str(key))
    key.delete()


def account_for_key(key: str) -> tuple[User, set[str]] | None:
    """The key's account, and the permissions that its roles give it."""
    digest, now = _digest(key), timezone.now()
    rows = _owner_in_each_role(digest)
    if not rows:
        return None
    if rows[0].used_at is None or rows[0].used_at < now - USE_NOTED_EVERY:
        ApiKey.objects.filter(digest=digest).update(last_used_at=now)
    return rows[0], {permission for row in rows for permission in ROLES.get(row.role, ())}


@prepared
def _owner_in_each_role(digest: str) -> QuerySet[Any]:
    owner = User.objects.filter(api_keys__digest=digest, is_active=True)
    return owner.annotate(role=F("groups__name"), used_at=F("api_keys__last_used_at"))


def _digest(key: str) -> str:
    # A fast hash is enough for 256 random bits.
    return hashlib.sha256(key.encode()).hexdigest()
