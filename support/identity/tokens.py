"""The signed token with which a shop's own page vouches for a customer."""

import time

from django.conf import settings
from pydantic import BaseModel, Field, ValidationError

from support.conversations.models import MAX_EXTERNAL_ID, Customer
from support.core.errors import Refused

MAX_LIFETIME_SECONDS = 24 * 3600
CLOCK_SKEW_SECONDS = 60
_ONE_LINE = r"^[^\x00-\x1f]*$"


class Claims(BaseModel):
    sub: str = Field(min_length=1, max_length=MAX_EXTERNAL_ID, pattern=_ONE_LINE)
    exp: float
    name: str = Field(default="", max_length=200, pattern=_ONE_LINE)
    email: str = Field(default="", max_length=254, pattern=_ONE_LINE)


def vouched_customer(token: str) -> Customer:
    """The token's customer, created if need be. The refusals are for the shop's developer."""
    claims = _read(token)
    given = {name: value for name in ("name", "email") if (value := getattr(claims, name))}
    return Customer.objects.update_or_create(given, external_id=claims.sub)[0]


def _read(token: str) -> Claims:
    import jwt  # It loads the cryptography library, which most requests never need.

    if not settings.IDENTITY_SECRET:
        raise Refused("IDENTITY_SECRET is not set on this install.")
    try:
        signed = jwt.decode(token, settings.IDENTITY_SECRET, ["HS256"], leeway=CLOCK_SKEW_SECONDS)
        claims = Claims.model_validate(signed)
    except jwt.InvalidTokenError as error:
        raise Refused(f"The identity token is not valid: {error}.") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise Refused(f"The identity token's `{fault['loc'][0]}` is not valid: {fault['msg']}.") from None
    if claims.exp > time.time() + MAX_LIFETIME_SECONDS + CLOCK_SKEW_SECONDS:
        raise Refused("The identity token must expire within 24 hours. `exp` is in seconds.")
    return claims
