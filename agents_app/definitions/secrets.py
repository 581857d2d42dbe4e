"""Provider keys are stored encrypted, under a key derived from SECRET_KEY."""

import base64

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def _cipher() -> Fernet:
    key = salted_hmac("switchboard.secrets", "fernet", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def decrypt(stored: str) -> str:
    return _cipher().decrypt(stored).decode() if stored else ""
