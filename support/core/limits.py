"""Rate limits. Each web process counts for itself, so that a hung Redis cannot block a message."""

from dataclasses import dataclass

from django.conf import settings
from django.core.cache import cache

WINDOW_SECONDS = 60


@dataclass(frozen=True)
class RateLimit:
    name: str
    per_minute: int

    def allows(self, who: object) -> bool:
        """Count one use, and say whether it is within the limit."""
        key = f"{self.name}:{who}"
        try:
            uses = cache.incr(key)
        except ValueError:  # The first use in this window.
            uses = 1
            cache.set(key, uses, WINDOW_SECONDS)
        return uses <= self.per_minute * settings.RATE_LIMIT_FACTOR


MESSAGES = RateLimit("messages", 30)
FRAMES = RateLimit("frames", 120)
WISHES = RateLimit("wishes", 20)
SIGNALS = RateLimit("signals", 300)
"""Typing, receipts and pings. Only those past it count as FRAMES."""
PHOTOS = RateLimit("photos", 12)
PHOTOS_FROM_AN_ADDRESS = RateLimit("photos-from", 30)
CONNECTIONS = RateLimit("connections", 60)
NEW_CHATS = RateLimit("new-chats", 30)
API_CALLS = RateLimit("api-calls", 1200)
