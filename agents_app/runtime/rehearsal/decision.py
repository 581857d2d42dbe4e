"""Choose the next move: act on a request, hand off, look something up, or answer."""

import re
from collections.abc import Sequence

from agents import Handoff

from . import details, intent
from .chat import Call, Chat
from .offers import Offer
from .prompt import Prompt
from .wording import Wording
from .words import keywords, scores

_CATCH_ALL = re.compile(r"(anything|everything|something) else|(any|an)\s?other|其他|其它", re.I)
_SAME_ONE = re.compile(
    r"\b(refund|for|on) (it|this|that)\b|\b(this|that|same) order|[这该此那][个笔]?订?单|它", re.I
)
_ANOTHER_ONE = re.compile(r"\b(another|other|different|second)\b|另|别的|其他", re.I)
_MENDED_BY = {"order_not_found": details.identifiers, "invalid_amount": details.amounts}
_MENDED_BY["over_balance"] = details.amounts

Move = Call | str


class Decision:
    def __init__(
        self, chat: Chat, prompt: Prompt, tools: Sequence[Offer], handoffs: Sequence[Handoff]
    ) -> None:
        self.chat, self.prompt, self.tools = chat, prompt, tools
        self.wording = Wording(chat.language)
        self.lookups = [tool for tool in tools if tool.only_reads]
        seen_by = {name.casefold() for name in chat.seen_by}
        tried = {call.name for call in chat.calls}
        self.handoffs = [
            handoff
            for handoff in handoffs
            if handoff.agent_name.casefold() not in seen_by and handoff.tool_name not in tried
        ]
        self.request = [chat.message, *self._open_request()]
        """The customer's messages on the matter in hand, newest first."""
        self.topic = intent.topic(". ".join(self.request))

    def move(self) -> Move:
        for tool in self.tools:
            if not tool.only_reads and (clause := intent.asking_clause(self.request[-1], tool.triggers)):
                return self._act(tool, clause)
        return self._match()

    def _open_request(self) -> list[str]:
        if not intent.is_plain_answer(self.chat.message):
            return []
        names = {name for tool in self.tools for name in tool.required}
        questions = [wording.question(name) for wording in (Wording("en"), Wording("zh")) for name in names]
        messages = self.chat.open_request(questions)
        # The request began with the newest message that was more than an answer.
        for index, message in enumerate(messages):
            asks = any(
                intent.asking_clause(message, tool.triggers) for tool in self.tools if not tool.only_reads
            )
            if asks or not intent.is_plain_answer(message):
                return messages[: index + 1]
        return messages

    def _match(self) -> Move:
        """Follow the description or fact that fits best. A tie goes to the first."""
        descriptions = [handoff.tool_description for handoff in self.handoffs]
        descriptions += [" ".join(tool.triggers) for tool in self.lookups]
        facts = self.prompt.facts[::-1]  # A line that was added later overrides an earlier one.
        options: list[Handoff | Offer | str] = [*self.handoffs, *self.lookups, *facts]
        fits = scores(self.topic, descriptions + facts)
        best = options[fits.index(max(fits))] if any(fits) else None
        if isinstance(best, Handoff):
            return self._hand_off(best)
        if isinstance(best, Offer):
            return self._look_up(best)
        for tool in self.lookups:
            if details.identifiers(self.topic) and tool.named(details.identifiers):
                return self._look_up(tool)
        return best or self.wording.small_talk(self.chat.message) or self._fall_back()

    def _fall_back(self) -> Move:
        words = keywords(self.topic)
        own_words = keywords(", ".join([self.prompt.role, *(tool.name for tool in self.lookups)]))
        if self.chat.seen_by or words & own_words:
            return self._look_up(self.lookups[0]) if self.lookups else self.wording.unsure()
        for handoff in self.handoffs:
            if words and _CATCH_ALL.search(handoff.tool_description):
                return self._hand_off(handoff)
        return self.wording.unsure()

    def _hand_off(self, handoff: Handoff) -> Call:
        briefing = self.chat.briefing()
        names = handoff.input_json_schema.get("properties", ())
        return Call(handoff.tool_name, {name: briefing.get(name, "") for name in names})

    def _look_up(self, tool: Offer) -> Move:
        # Of several identifiers the first will do, since reading harms nothing.
        first = details.identifiers(self.chat.message)[:1]
        arguments = self._remembered(tool) | tool.fill([*first, *self.request])
        move = self._call(tool, arguments)
        if isinstance(move, Call) or any("error" in call.result for call in self.chat.calls):
            return move
        rest = keywords(self.topic) - keywords(f"{tool.description} number")
        fits = [len(rest & keywords(fact)) for fact in self.prompt.facts]
        return f"{move}\n\n{self.prompt.facts[fits.index(max(fits))]}" if any(fits) else move

    def _act(self, tool: Offer, clause: str) -> Move:
        texts = [*map(intent.topic, self.request[:-1]), clause, self.request[-1]]
        arguments = tool.fill(texts)
        if _SAME_ONE.search(self.request[-1]) and not any(map(details.identifiers, texts)):
            arguments = self._remembered(tool) | arguments
        lookup = next((each for each in self.lookups if set(each.required) <= set(arguments)), None)
        if lookup is None or not lookup.required:
            return self._call(tool, arguments)
        reading = Call(lookup.name, {name: arguments[name] for name in lookup.required})
        for name in set(tool.named(details.amounts)) - set(arguments):
            done = self._done(reading)
            if done is None or "refundable" not in done.result:
                return (
                    self._call(lookup, reading.arguments)
                    if not done or "error" in done.result
                    else self.wording.question(name)
                )
            balance = done.result["refundable"]
            sentence = self.wording.balance(arguments[lookup.required[0]], balance, done.result)
            if not float(balance):
                return sentence
            if not any(map(details.means_everything, texts[:-1])) or details.amounts(texts[0]):
                return f"{sentence} {self.wording.question(name)}"
            arguments[name] = float(balance)
        if self._was_granted(tool, arguments):
            return self._call(lookup, reading.arguments)
        return self._call(tool, arguments)

    def _was_granted(self, tool: Offer, arguments: dict[str, object]) -> bool:
        """Whether an earlier turn made the same request, in whatever words."""
        names = [name for name in tool.required if tool.finder(name)]
        return any(
            call.name == tool.name
            and "error" not in call.result
            and all(
                str(call.arguments.get(name)).removesuffix(".0")
                == str(arguments.get(name)).removesuffix(".0")
                for name in names
            )
            for call in self.chat.earlier_calls
        )

    def _remembered(self, tool: Offer) -> dict[str, str]:
        if _ANOTHER_ONE.search(self.chat.message):
            return {}
        return {
            name: value for name in tool.named(details.identifiers) if (value := self.prompt.remembered(name))
        }

    def _call(self, tool: Offer, arguments: dict[str, object]) -> Move:
        """Ask for what is missing, or make the call, or report the call once it is made."""
        for name in tool.required:
            if name not in arguments:
                return self.wording.question(name)
        call = Call(tool.name, arguments)
        done = self._done(call)
        if done is None:
            return call
        finder = _MENDED_BY.get(str(done.result.get("error")))
        questions = [self.wording.question(name) for name in tool.named(finder)] if finder else []
        return " ".join([self.wording.result(done), *questions[:1]])

    def _done(self, call: Call) -> Call | None:
        # By name alone, because masking may have changed the arguments in the history.
        return next((done for done in self.chat.calls if done.name == call.name), None)
