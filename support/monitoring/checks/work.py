"""Whether customers are being answered."""

from collections.abc import Iterator

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from agents_app.definitions.rewording import reworded
from support.budgets.spending import plain_amount, today
from support.desk.hours import next_opening
from support.desk.models import DeskSettings
from support.desk.presence import online

from .. import readings
from ..models import Worker
from ..services import redis_problem
from .base import Finding, Level, age, figures

SLOW_TURN_SECONDS = 15
STALLED_TURN_SECONDS = 60
NEARLY_SPENT = 0.8


def workers() -> Iterator[Finding]:
    known = list(Worker.objects.all())
    if alive := [worker for worker in known if worker.is_alive]:
        yield Finding(Level.GOOD, _("Running: %(count)s.") % {"count": len(alive)})
    else:
        advice = (
            _("This server runs them itself. If this stays for a minute, read its log and restart it.")
            if settings.EMBEDDED
            else _("Start one with “switchboard worker”. Messages are kept, and will then be answered.")
        )
        yield Finding(Level.BAD, _("No worker is running, so no agent answers and nothing is paid."), advice)
    for worker in known:
        if alive and not worker.is_alive:
            text = _("%(worker)s has been silent for %(age)s.") % {
                "worker": worker,
                "age": age(worker.seen_at),
            }
            advice = _("It crashed, hangs or was killed: read its log. The others have taken over its turns.")
            yield Finding(Level.WARN, text, advice)
    if redis_problem():
        advice = _("Start Redis, or correct REDIS_URL. Messages are kept, and will then be answered.")
        yield Finding(Level.BAD, _("Redis cannot be reached, so workers get no work."), advice)


def turns() -> Iterator[Finding]:
    due = readings.due_turns()
    text = _("Waiting for a worker: %(count)s, the oldest for %(age)s.") % figures(due)
    if due.seconds < SLOW_TURN_SECONDS:
        yield Finding(Level.GOOD, text if due.count else _("No message waits for a worker."))
    else:
        level = Level.WARN if due.seconds < STALLED_TURN_SECONDS else Level.BAD
        yield Finding(level, text, _("If workers are running, they are overloaded: add another."))
    if DeskSettings.current().are_agents_paused:
        advice = _("Every chat goes to people until someone resumes the agents in the console.")
        yield Finding(Level.WARN, _("The agents are paused."), advice, reverse("console:home"))


def queue() -> Iterator[Finding]:
    waiting, desk = readings.queue(), DeskSettings.current()
    text = _("Waiting for a person: %(count)s, the longest for %(age)s.") % figures(waiting)
    if waiting.seconds > desk.target_minutes * 60 and not next_opening(desk):
        advice = _("That is past the waiting-time target. Ask operators to take conversations from Waiting.")
        yield Finding(Level.WARN, text, advice, reverse("console:inbox", args=["waiting"]))
    else:
        yield Finding(Level.GOOD, text if waiting.count else _("Nobody waits for a person."))
    yield Finding(Level.GOOD, _("Operators online: %(count)s.") % {"count": online().count()})


def budget() -> Iterator[Finding]:
    now, url = today(), reverse("admin:budgets_budget_changelist")
    text = _("Today: %(tokens)s tokens, costing %(cost)s.") % {
        "tokens": f"{now.used.tokens:,}",
        "cost": plain_amount(now.used.cost),
    }
    yield Finding(Level.GOOD, text)
    if now.is_spent:
        advice = _("Every chat goes to people until midnight, or until you raise the budget.")
        yield Finding(Level.BAD, reworded(now.reason), advice, url)
    elif now.share >= NEARLY_SPENT:
        text = _("%(percent)s%% of today's budget is used.") % {"percent": int(now.share * 100)}
        yield Finding(Level.WARN, text, _("Raise it, or have operators ready to take over."), url)
