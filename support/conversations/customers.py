"""What the shop and staff may store about a customer."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from agents_app.definitions.prepared import prepared
from agents_app.definitions.specs import shop_fields
from agents_app.guardrails.masking import mask, mask_data
from agents_app.spec.context import as_text
from agents_app.wording import with_full_stop
from support.core.errors import Refused

from .models import Customer


@transaction.atomic(savepoint=False)
def upsert_customer(
    external_id: str, *, name: str | None, email: str | None, context: Mapping[str, Any] | None
) -> tuple[Customer, bool]:
    """None keeps what is stored. Also says whether the customer is new."""
    found = _known_as(external_id)
    customer, is_new = (found[0], False) if found else Customer.objects.get_or_create(external_id=external_id)
    changes: dict[str, Any] = {}
    if name is not None:
        changes["name"] = mask(name)[:200]
    if email is not None:
        changes["email"] = email and _checked_address(email)
    if context is not None:
        given = {key: as_text(value) for key, value in context.items() if value is not None}
        changes["context"] = checked_context(given, customer.context)
    if not changes.items() <= vars(customer).items():
        vars(customer).update(changes)
        customer.save(update_fields=changes)
    return customer, is_new


@prepared
def _known_as(external_id: str) -> QuerySet[Customer]:
    return Customer.objects.filter(external_id=external_id)


def _checked_address(address: str) -> str:
    try:
        validate_email(address)
    except ValidationError:
        raise Refused("email: It is not an e-mail address.") from None
    return address


def checked_context(typed: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """A misspelt name or value would otherwise be passed over in silence."""
    given: dict[str, Any] = mask_data(typed)
    fields = shop_fields()
    for name, value in given.items() - stored.items():
        named = [field for field in fields if field.name == name]
        if not named:
            known = ", ".join(sorted({field.name for field in fields})) or gettext("none")
            message = gettext("No team has a field “%(name)s” that the shop may set. They have %(known)s.")
            raise Refused(message % {"name": name, "known": known}, code="invalid_context")
        if all(field.read_if_valid(value) is None for field in named):
            raise Refused(with_full_stop(named[0].misfit), code="invalid_context")
    return given
