"""The console's screens. A page draws one whole; its socket then redraws the panes that change."""

from collections.abc import Callable

from django.contrib.auth.models import User
from django.http import QueryDict
from django.urls import ResolverMatch

from .frame import Screen
from .inbox import inbox
from .refunds import approvals, ledger, new_refund
from .tickets import tickets

SCREENS: dict[str, Callable[..., Screen]] = {
    screen.__name__: screen for screen in (inbox, approvals, ledger, new_refund, tickets)
}


def screen_at(match: ResolverMatch, query: QueryDict, user: User) -> Screen:
    draw = SCREENS[str(match.url_name)]
    return draw(user, **match.kwargs, **({"query": query} if draw is inbox else {}))
