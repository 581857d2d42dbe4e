"""Who is at the console. Online means that it is open, and that they have not said that they are away."""

from contextlib import AbstractContextManager

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone, translation

from .models import CONNECTED_FOR, Presence

OPERATE = "conversations.operate_conversation"


def note_presence(user: User, **changes: object) -> None:
    changes |= {"seen_at": timezone.now(), "language": translation.get_language()}
    Presence.objects.bulk_create(
        [Presence(user=user, **changes)], update_conflicts=True, update_fields=changes, unique_fields=["user"]
    )


def note_assignment(user: User) -> None:
    """They have been given a conversation that they did not take themselves."""
    Presence.objects.filter(user=user).update(assigned_at=timezone.now())


def note_log_out(user: User | None, **_: object) -> None:
    """They get nothing new from now on, but keep what they have for as long as if they had closed the tab."""
    Presence.objects.filter(user=user).update(seen_at=timezone.now() - CONNECTED_FOR)


def connected(permission: str = OPERATE) -> QuerySet[User]:
    return User.objects.with_perm(permission).filter(presence__seen_at__gt=Presence.connected_since())


def online(permission: str = OPERATE) -> QuerySet[User]:
    return connected(permission).filter(presence__is_away=False)


def in_language_of(user: User) -> AbstractContextManager[None]:
    """For mail: the language in which they last used the console."""
    presence = getattr(user, "presence", None)
    return translation.override(presence.language if presence else settings.LANGUAGE_CODE)
