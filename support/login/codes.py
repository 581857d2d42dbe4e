"""An authenticator app's codes (RFC 6238), and the recovery codes that stand in for them."""

import base64
import hashlib
import secrets
import unicodedata
from urllib.parse import quote, urlencode, urlsplit

from django.conf import settings
from django.utils.crypto import get_random_string
from django_otp.oath import TOTP  # type: ignore[import-untyped]

RECOVERY_CODES = 10
_UNMISTAKABLE = "abcdefghjkmnpqrstuvwxyz23456789"


def new_seed() -> str:
    return base64.b32encode(secrets.token_bytes(20)).decode()


def step_of(code: str, seed: str, *, after: int = -1) -> int | None:
    """The step whose code this is, allowing a clock to be one step out. Only steps past `after` count."""
    code, totp = _plain(code), TOTP(base64.b32decode(seed))
    totp.time = totp.time  # Held still, so that the step that is returned is the one that matched.
    is_right = len(code) == 6 and code.isdecimal() and totp.verify(int(code), tolerance=1, min_t=after + 1)
    return int(totp.t()) if is_right else None


def qr_code(seed: str, username: str) -> str:
    """As SVG."""
    import segno  # Needed once for each member of staff.

    host = urlsplit(settings.PUBLIC_URL).hostname
    label = quote(f"{username} ({host})" if host else username)
    link = f"otpauth://totp/Switchboard:{label}?{urlencode({'secret': seed, 'issuer': 'Switchboard'})}"
    return segno.make_qr(link).svg_inline(omitsize=True, light="#fff")


def in_fours(text: str) -> list[str]:
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def new_recovery_codes() -> list[str]:
    return ["-".join(in_fours(get_random_string(16, _UNMISTAKABLE))) for _ in range(RECOVERY_CODES)]


def recovery_digest(code: str, user_id: int) -> str:
    # A fast hash is enough for 79 random bits. It takes no key, so the codes outlast SECRET_KEY.
    return hashlib.sha256(f"{user_id}:{_plain(code)}".encode()).hexdigest()


def _plain(code: str) -> str:
    """Without the spaces, dashes, capitals and full-width digits that people type."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).lower()
