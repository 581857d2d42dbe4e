from dataclasses import dataclass
from datetime import datetime
from enum import IntEnum

from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from ..readings import Backlog


class Level(IntEnum):
    OFF = 0
    GOOD = 1
    WARN = 2
    BAD = 3


@dataclass(frozen=True)
class Finding:
    level: Level
    text: str
    advice: str = ""
    """What to do next. Every problem has some."""
    url: str = ""
    """Where to do it."""


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    findings: list[Finding]

    @property
    def level(self) -> Level:
        return max(finding.level for finding in self.findings)

    @property
    def needs_attention(self) -> bool:
        return self.level >= Level.WARN

    @property
    def tone(self) -> str:
        return self.level.name.lower()

    @property
    def verdict(self) -> str:
        return [_("Not in use"), _("Working"), _("Needs a look"), _("Needs action")][self.level]


def age(since: datetime | None) -> str:
    seconds = max(0, round((timezone.now() - since).total_seconds())) if since else 0
    return timesince(since, depth=1) if since and seconds >= 120 else _("%(count)s s") % {"count": seconds}


def figures(backlog: Backlog) -> dict[str, object]:
    return {"count": backlog.count, "age": age(backlog.oldest)}
