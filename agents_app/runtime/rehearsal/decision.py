"""Choose the next move: act on a request, hand off, look something up, or answer."""

import re
from collections import Counter
from collections.abc import Sequence

from agents import Handoff

from . import details, intent
from .chat import Call, Chat, Move
from .prompt import Prompt
from .tool_use import ToolUse
from .tool_view import ToolView
from .wording import Wording
from .words import keywords, scores, terms

_CATCH_ALL = re.compile(r"(anything|everything|something) else|\b(any ?|an)other\b|其他|其它", re.I)


def decide(chat: Chat, prompt: Prompt, tools: Sequence[ToolView], handoffs: Sequence[Handoff]) -> Move:
    use = ToolUse(chat, prompt, tools)
    if move := use.act_if_asked():
        return move
    handoffs = [handoff for handoff in handoffs if _leads_onward(handoff, chat)]
    best = _best_fit(use.topic, handoffs, use.lookups, prompt.facts)
    if isinstance(best, Handoff):
        return _hand_off(best, chat)
    if isinstance(best, ToolView):
        return use.look_up(best)
    by_identifier = [tool for tool in use.lookups if tool.named(details.identifiers)]
    if by_identifier and details.identifiers(use.topic):
        return use.look_up(by_identifier[0])
    wording = Wording(chat.language)
    if reply := best or (not chat.route and wording.small_talk(chat.message)):
        return reply
    words = keywords(use.topic)
    own_words = keywords(", ".join([prompt.role, *(tool.name for tool in use.lookups)]))
    if chat.route or words & own_words:
        return use.look_up(use.lookups[0]) if use.lookups else wording.unsure()
    catch_all = next((handoff for handoff in handoffs if _CATCH_ALL.search(handoff.tool_description)), None)
    return _hand_off(catch_all, chat, is_guess=True) if catch_all and words else wording.unsure()


def _leads_onward(handoff: Handoff, chat: Chat) -> bool:
    """A message goes to no agent twice.

    Staff can rename a briefing's author beyond recognition, so a catch-all also counts as the way back.
    """
    if any(call.name == handoff.tool_name for call in chat.calls):
        return False
    if handoff.agent_name.casefold() in map(str.casefold, chat.route):
        return False
    return not (chat.route and _CATCH_ALL.search(handoff.tool_description))


def _best_fit(
    topic: str, handoffs: Sequence[Handoff], lookups: Sequence[ToolView], facts: Sequence[str]
) -> Handoff | ToolView | str | None:
    """A tie goes to the first handoff, and among facts to the one that was added last."""
    options: list[tuple[Handoff | ToolView | str, Counter[str]]] = [
        *((handoff, terms(handoff.tool_description)) for handoff in handoffs),
        *((tool, Counter(tool.triggers)) for tool in lookups),
        *((fact, Counter(set(terms(fact)))) for fact in reversed(facts)),
    ]
    fits = scores(topic, intent.main_point(topic), [offered for _, offered in options])
    return options[fits.index(max(fits))][0] if any(fits) else None


def _hand_off(handoff: Handoff, chat: Chat, *, is_guess: bool = False) -> Call:
    briefing = chat.briefing_for(handoff.agent_name, is_guess=is_guess)
    names = handoff.input_json_schema.get("properties", ())
    return Call(handoff.tool_name, {name: briefing.get(name, "") for name in names})
