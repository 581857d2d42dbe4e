"""Secrets are stored encrypted, under a key derived from SECRET_KEY. Its fallbacks still open older ones."""

import base64

from cryptography.fernet import Fernet, MultiFernet
from django.apps import apps
from django.conf import settings
from django.db import models
from django.utils.crypto import salted_hmac


class SecretField(models.TextField):
    """Holds what `encrypt` returns. Key rotation finds every secret by this class."""


def secret_fields() -> list[SecretField]:
    fields = (field for model in apps.get_models() for field in model._meta.local_fields)
    return [field for field in fields if isinstance(field, SecretField)]


def _cipher(secret_key: str | bytes) -> Fernet:
    key = salted_hmac("switchboard.secrets", "fernet", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def _ciphers() -> MultiFernet:
    return MultiFernet(map(_cipher, [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]))


def encrypt(secret: str) -> str:
    return _ciphers().encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str) -> str:
    """Raises InvalidToken when none of this install's keys made it."""
    return _ciphers().decrypt(stored).decode() if stored else ""
