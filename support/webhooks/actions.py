import base64
import secrets
from datetime import timedelta
from functools import partial

from cryptography.fernet import InvalidToken
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from agents_app.definitions.secrets import decrypt, encrypt
from support.accounts.actions import audit
from support.core.database import release_connection
from support.core.errors import Conflict

from .delivering import record
from .models import Delivery, Endpoint
from .payloads import body_of
from .sending import Attempt, send
from .sweeping import wake_delivery
from .topics import TEST

OVERLAP = timedelta(days=1)


def new_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


def rotation_of(endpoint: Endpoint) -> str:
    """Changes with each rotation."""
    return str(endpoint.previous_until)


@transaction.atomic
def rotate_secret(endpoint_id: int, *, by: User, seen: str) -> str:
    """`seen` is its `rotation_of` on the page, so that a reload cannot push out the secret still in use."""
    endpoint = Endpoint.objects.select_for_update(no_key=True).get(pk=endpoint_id)
    if seen != rotation_of(endpoint):
        raise Conflict(
            gettext("The secret has just been replaced. Look again before you replace it once more.")
        )
    endpoint.previous_secret, endpoint.previous_until = endpoint.secret, timezone.now() + OVERLAP
    try:
        decrypt(endpoint.secret)
    except InvalidToken:
        endpoint.previous_secret, endpoint.previous_until = "", timezone.now()
    endpoint.secret = encrypt(secret := new_secret())
    endpoint.save(update_fields=["secret", "previous_secret", "previous_until"])
    audit("endpoint.secret_rotated", endpoint, actor=by, of=endpoint.name)
    return secret


def send_test(endpoint: Endpoint) -> Attempt:
    """At once, and only once, even while the endpoint is paused."""
    delivery = Delivery(endpoint=endpoint, topic=TEST, due_at=None)
    body = body_of(delivery)
    release_connection()
    attempt = send(delivery, body)
    with transaction.atomic():
        delivery.save()
        record(endpoint.pk, [(delivery, attempt)])
    return attempt


@transaction.atomic
def resend(deliveries: QuerySet[Delivery], *, by: User) -> int:
    """Each keeps its ID, and gets all its attempts again."""
    total = 0
    for endpoint in Endpoint.objects.filter(pk__in=deliveries.values("endpoint")):
        theirs = Delivery.objects.filter(endpoint=endpoint, pk__in=deliveries.values("pk"))
        total += (count := theirs.update(state=Delivery.State.PENDING, due_at=timezone.now(), failures=0))
        audit("endpoint.resent", endpoint, actor=by, of=endpoint.name, deliveries=count)
        transaction.on_commit(partial(wake_delivery, endpoint.pk))
    return total
