"""Tell which handoff, tool or fact fits a message best."""

import re
from collections import Counter
from collections.abc import Sequence

from agents_app.guardrails.language import LANGUAGES, identify_language

from . import intent
from .chat import Chat
from .tool_view import ToolView
from .words import scores, terms

_CATCH_ALL = re.compile(r"(anything|everything|something) else|\b(any ?|an)other\b|其他|其它", re.I)
_FOR_A_LANGUAGE = re.compile(rf"\b(?:writ|speak)\w*(?: in)? ({'|'.join(LANGUAGES.values())})", re.I)


def best_fit(topic: str, tools: Sequence[ToolView], facts: Sequence[str] = ()) -> ToolView | str | None:
    """A tie goes to the first tool, and among facts to the one that was added last."""
    options: list[tuple[ToolView | str, Counter[str]]] = [
        *((tool, _terms_of(tool)) for tool in tools),
        *((fact, Counter(set(terms(fact)))) for fact in reversed(facts)),
    ]
    fits = scores(topic, intent.main_point(topic), [offered for _, offered in options])
    return options[fits.index(max(fits))][0] if any(fits) else None


def _terms_of(tool: ToolView) -> Counter[str]:
    if _FOR_A_LANGUAGE.search(tool.description):
        return Counter()  # Or "Chinese tea" would be a reason to go there.
    is_an_agent = tool.target or tool.name.startswith("ask_")
    return terms(tool.description) if is_an_agent else Counter(tool.triggers)


def for_the_language(chat: Chat, handoffs: Sequence[ToolView]) -> ToolView | None:
    offered = {
        named[1].title(): each for each in handoffs if (named := _FOR_A_LANGUAGE.search(each.description))
    }
    return offered.get(LANGUAGES[identify_language(chat.message) or chat.language]) if offered else None


def catch_all(handoffs: Sequence[ToolView]) -> ToolView | None:
    return next((handoff for handoff in handoffs if _CATCH_ALL.search(handoff.description)), None)


def leads_onward(handoff: ToolView, chat: Chat) -> bool:
    """A message goes to no agent twice.

    A note gives its author's name and a handoff its target's slug. Staff can rename one beyond recognition,
    so a catch-all also counts as the way back.
    """
    if any(call.name == handoff.name for call in chat.calls):
        return False
    slug = re.sub("[_-]", "[ _-]", handoff.target)
    if any(re.search(rf"\b{slug}\b", name, re.I) for name in chat.route):
        return False
    return not (chat.route and catch_all([handoff]))
