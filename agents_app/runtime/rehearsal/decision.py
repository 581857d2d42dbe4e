"""Choose the next move: act on a request, hand off, look something up, or answer."""

import re
from collections.abc import Sequence

from . import details, intent, memory, routing
from .chat import Call, Chat, Move
from .prompt import Prompt
from .structured import Form
from .tool_use import ToolUse
from .tool_view import ToolView
from .toolbox import Toolbox
from .wording import ONLY_TWO_LANGUAGES, Wording
from .words import keywords

_TRANSLATION = re.compile("translat|翻译|译成|翻訳", re.I)


class Decision:
    def __init__(self, chat: Chat, prompt: Prompt, tools: Toolbox, *, must_call: bool) -> None:
        self._chat, self._prompt, self._tools = chat, prompt, tools
        self._must_hand_off = must_call and not tools.reply
        self._wording = Wording("zh" if (prompt.language or chat.language) == "zh" else "en")
        self._use = ToolUse(chat, prompt, tools, self._wording)
        self._onward = [handoff for handoff in tools.handoffs if routing.leads_onward(handoff, chat)]

    def move(self) -> Move:
        chat, prompt, tools = self._chat, self._prompt, self._tools
        move = (
            memory.to_save(chat, tools.context, prompt.known)
            or self._use.act_if_asked()
            or self._meet_the_need([] if self._must_hand_off else self._onward)
        )
        if isinstance(move, Call):
            return move
        if self._must_hand_off and tools.handoffs:
            return self._pass_on(move or "")
        reply = move or self._wording.unsure()
        if prompt.language not in (None, "en", "zh"):
            reply += f"\n\n{ONLY_TWO_LANGUAGES}"
        reply = prompt.frame(reply)
        if not tools.reply:
            return reply
        results = {key: value for call in chat.calls for key, value in call.result.items()}
        form = Form(reply, {} if "error" in results else results, chat.message, prompt.facts)
        return Call(tools.reply.name, form.fill(tools.reply.schema))

    def _pass_on(self, draft: str) -> Move:
        handoffs = self._onward or self._tools.handoffs
        best = routing.for_the_language(self._chat, handoffs) or routing.best_fit(self._use.topic, handoffs)
        handoff = best if isinstance(best, ToolView) else routing.catch_all(handoffs) or handoffs[0]
        return self._use.hand_off(handoff, draft=draft)

    def _meet_the_need(self, handoffs: Sequence[ToolView]) -> Move | None:
        use, tools, prompt = self._use, self._tools, self._prompt
        if handoff := routing.for_the_language(self._chat, handoffs):
            return use.hand_off(handoff)
        # What fits the agent's own job better is no reason to leave.
        leaving = [each for each in handoffs if routing.best_fit(use.topic, [each], [prompt.role]) is each]
        best = routing.best_fit(use.topic, [*leaving, *tools.colleagues, *tools.lookups], prompt.facts)
        if isinstance(best, ToolView) and best.target:
            return use.hand_off(best)
        if _TRANSLATION.search(f"{prompt.role} {self._chat.message}"):
            return self._wording.cannot_translate()
        if best in tools.colleagues:
            fits = [routing.best_fit(clause, tools.colleagues) for clause in intent.clauses(use.topic)]
            return use.consult([each for each in (*fits, best) if isinstance(each, ToolView)])
        if isinstance(best, ToolView):
            return use.look_up(best)
        by_identifier = [tool for tool in tools.lookups if tool.named(details.identifiers)]
        if by_identifier and details.identifiers(use.topic):
            return use.look_up(by_identifier[0])
        is_for_another = not (best or self._is_own_job) and keywords(use.topic)
        elsewhere = routing.catch_all(handoffs) if is_for_another else None
        move = self._answer(best, None if elsewhere else tools.search) or self._last_resort()
        return use.hand_off(elsewhere, is_guess=True) if elsewhere and not move else move

    def _answer(self, fact: str | None, search: ToolView | None) -> Move | None:
        """From what an earlier agent found, a help article, a fact or small talk."""
        chat, use = self._chat, self._use
        if found := chat.briefing.get("confirmed_facts"):
            return str(found)
        small_talk = self._wording.small_talk(chat.message)
        if not fact and small_talk and not (self._was_sent_here and keywords(use.topic)):
            return small_talk
        article = use.search(search) if search else None
        if isinstance(article, str) and fact:
            return str(routing.best_fit(use.topic, [], [article, fact]))
        return article or fact

    @property
    def _was_sent_here(self) -> bool:
        """By an agent that read the message, and not merely as the next in line."""
        return bool(self._chat.briefing) and not self._must_hand_off

    @property
    def _is_own_job(self) -> bool:
        job = ", ".join([self._prompt.role, *(tool.name for tool in self._tools.lookups)])
        return self._was_sent_here or bool(keywords(self._use.topic) & keywords(job))

    def _last_resort(self) -> Move | None:
        chat, use, tools = self._chat, self._use, self._tools
        saved = [call.arguments["value"] for call in chat.calls if "saved" in call.result]
        if tools.lookups and self._is_own_job:
            return use.look_up(tools.lookups[0])
        if tools.ticket and self._is_own_job:
            return use.leave_for_staff(tools.ticket)
        if saved:
            return self._wording.noted(", ".join(saved))
        return self._wording.result(chat.handed_calls[-1]) if chat.handed_calls else None
