"""Move every stored secret to the current key."""

from cryptography.fernet import InvalidToken
from django.db import transaction

from agents_app.definitions.secrets import decrypt, encrypt, secret_fields

from .models import AuditEntry


@transaction.atomic
def rotate_secrets() -> tuple[int, list[str]]:
    """Return how many were moved, and the rows that no key opens."""
    rotated, unreadable = 0, []
    for field in secret_fields():
        rows = field.model._base_manager
        for pk, stored in rows.select_for_update(no_key=True).values_list("pk", field.name):
            try:
                if stored:
                    rotated += rows.filter(pk=pk).update(**{field.name: encrypt(decrypt(stored))})
            except InvalidToken:
                unreadable.append(f"{field.model._meta.verbose_name} {pk}")
    AuditEntry.objects.create(action="secrets.rotated", subject="install", details={"secrets": rotated})
    return rotated, list(dict.fromkeys(unreadable))
