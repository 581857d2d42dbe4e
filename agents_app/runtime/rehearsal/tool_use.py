"""See one request through with a tool: ask for what is missing, make the call, report its result."""

from collections.abc import Sequence
from typing import Any, get_args

from agents_app.guardrails.language import Language

from ..tools import ARTICLES
from . import details, intent
from .chat import Call, Chat, Move
from .prompt import Prompt
from .tool_view import Finder, ToolView
from .toolbox import Toolbox
from .wording import Wording
from .words import keywords

_MENDED_BY: dict[str, Finder] = {
    "order_not_found": details.identifiers,
    "invalid_amount": details.amounts,
    "over_balance": details.amounts,
}
_MENDED_BY_AN_ADDRESS = ("email_needed", "no_match")


class ToolUse:
    def __init__(self, chat: Chat, prompt: Prompt, tools: Toolbox, wording: Wording) -> None:
        self._chat, self._prompt, self._tools, self._wording = chat, prompt, tools, wording
        self._messages = self._messages_in_hand()
        *self._answers, self._request = self._messages
        self._whole = "\n".join(reversed(self._messages))
        self.topic = intent.topic(". ".join(self._messages))

    def act_if_asked(self) -> Move | None:
        asked = self._asked_for(self._request)
        if asked and asked[0] is self._tools.ticket:
            return self.leave_for_staff(asked[0])
        return self._act(*asked) if asked else None

    def leave_for_staff(self, tool: ToolView) -> Move:
        """Staff will need each number or code that the agent itself works with."""
        summary, is_same = self._whole, intent.means_the_same_one(self._request)
        # An earlier value may be of another matter, unless the customer or the instructions point to it.
        known = {
            name: value for name, value in self._prompt.known.items() if is_same or self._prompt.names(value)
        }
        for source in (*self._tools.lookups, self._tools.context):
            for name in source.required:
                if source.finder(name) is details.identifiers or source.code_example(name):
                    if not (value := source.find(name, self._messages) or known.get(name)):
                        return self._question(source, name)
                    summary += "" if value.casefold() in summary.casefold() else f"\n{name}: {value}"
        # A choice that came with the handoff, such as a priority, stands.
        handed = self._chat.briefing
        chosen = {
            name: handed[name]
            for name in tool.required
            if handed.get(name) in tool.field(name).get("enum", ())
        }
        return self._call(tool, tool.fill([summary]) | chosen)

    def consult(self, colleagues: Sequence[ToolView]) -> Move:
        moves = [self._call(tool, dict.fromkeys(tool.required, self._whole)) for tool in colleagues]
        calls = [move for move in moves if isinstance(move, Call)]
        return calls[0] if calls else "\n\n".join(dict.fromkeys(map(str, moves)))

    def search(self, tool: ToolView) -> Move | None:
        """The call, and once it is made the text of the best article."""
        if (done := self._done(tool)) is None:
            return Call(tool.name, tool.fill([self._whole]))
        return next((article["text"] for article in done.result.get(ARTICLES, ())), None)

    def hand_off(self, handoff: ToolView, *, is_guess: bool = False, draft: str | None = None) -> Move:
        """An agent that may not speak passes on its `draft`, and cannot ask for a missing field."""
        briefing = self._chat.briefing_for(handoff.target, is_guess=is_guess, found=draft or "")
        known = self._prompt.known | handoff.fill(self._messages) | briefing
        if draft is not None:
            known = {
                name: 0 if handoff.field(name).get("type") == "number" else "unknown"
                for name in handoff.required
            } | known
        return self._call(handoff, {name: known[name] for name in handoff.required if name in known})

    def look_up(self, tool: ToolView) -> Move:
        # Of several identifiers the first will do, since reading harms nothing.
        first = details.identifiers(self._messages[0])[:1]
        known = {} if intent.means_another(self._request) else self._remembered(tool)
        move = self._call(tool, known | tool.fill([*first, *self._answers, self._request]))
        done = self._done(tool)
        if done is None or "error" in done.result:
            return move
        unanswered = keywords(self.topic) - keywords(f"{tool.description} {' '.join(tool.required)} number")
        fact = max(self._prompt.facts, key=lambda fact: len(unanswered & keywords(fact)), default="")
        return f"{move}\n\n{fact}" if unanswered & keywords(fact) else move

    def _messages_in_hand(self) -> list[str]:
        """The answers to our questions, newest first, and then the message that raised them."""
        asked = {
            Wording(language).question(name, tool.field(name)["description"]): (tool, name)
            for tool in self._tools.with_arguments
            for name in tool.required
            for language in get_args(Language)
        }
        for_an_address = {Wording(language).question("email") for language in get_args(Language)}
        # The desk reads an address for itself, and its digits are no amount.
        messages = [details.without_addresses(self._chat.message)]
        for said, question in self._chat.met_only_with([*asked, *for_an_address]):
            earlier = details.without_addresses(said)
            if question in for_an_address:
                if details.ADDRESS not in messages[-1]:
                    break
                messages.append(earlier)
                continue
            tool, name = asked[question]
            if tool.finder(name) is details.identifiers and messages[-1].isdecimal():
                messages[-1] = f"#{messages[-1]}"  # Or it would be read as an amount.
            newer = messages[-1]
            continues = intent.is_plain_answer(newer) or bool(
                tool.code_example(name) and tool.find(name, [newer])
            )
            if self._asked_for(newer):  # "Refund 20" answers "how much?", but is else a request of its own.
                follows_request = self._asked_for(earlier) or intent.is_plain_answer(earlier)
                continues = continues and bool(follows_request) and not details.identifiers(newer)
            if not continues:
                break
            messages.append(earlier)
        return messages

    def _asked_for(self, text: str) -> tuple[ToolView, str] | None:
        for tool in self._tools.actions:
            if clause := intent.asking_clause(text, tool.triggers):
                return tool, clause
        return None

    def _act(self, tool: ToolView, clause: str) -> Move:
        texts = [*map(intent.topic, self._answers), clause, self._request]
        arguments = tool.fill(texts)
        if intent.means_the_same_one(self._request) and not any(map(details.identifiers, texts)):
            arguments |= self._remembered(tool)
        lookup = next(
            (each for each in self._tools.lookups if set() < set(each.required) <= set(arguments)), None
        )
        if lookup is None:
            return self._call(tool, arguments)
        subject = {name: arguments[name] for name in lookup.required}
        if self._was_made_before(tool, arguments):
            report = self._call(lookup, subject)
            return f"{self._wording.already_asked()} {report}" if isinstance(report, str) else report
        missing = [name for name in tool.named(details.amounts) if name not in arguments]
        if not missing:
            return self._call(tool, arguments)
        done = self._done(lookup)
        if done is None or "error" in done.result:
            return self._call(lookup, subject)
        balance = done.result.get("refundable")
        if balance is None:
            return self._call(tool, arguments)
        if not float(balance):
            return self._wording.balance(done)
        if details.wants_everything(texts):
            return self._call(tool, arguments | {missing[0]: float(balance)})
        return f"{self._wording.balance(done)} {self._question(tool, missing[0])}"

    def _call(self, tool: ToolView, arguments: dict[str, Any]) -> Move:
        if done := self._done(tool):
            if done.result.get("error") in _MENDED_BY_AN_ADDRESS:
                return f"{self._wording.result(done)} {self._wording.question('email')}"
            finder = _MENDED_BY.get(str(done.result.get("error")))
            questions = [self._question(tool, name) for name in tool.named(finder)] if finder else []
            return " ".join([self._wording.result(done), *questions[:1]])
        missing = [name for name in tool.required if name not in arguments]
        return self._question(tool, missing[0]) if missing else Call(tool.name, arguments)

    def _question(self, tool: ToolView, name: str) -> str:
        return self._wording.question(name, tool.field(name)["description"])

    def _done(self, tool: ToolView) -> Call | None:
        return next((call for call in self._chat.calls if call.name == tool.name), None)

    def _was_made_before(self, tool: ToolView, arguments: dict[str, Any]) -> bool:
        names = [name for name in tool.required if tool.finder(name)]
        return bool(names) and any(
            call.name == tool.name
            and "error" not in call.result
            and all(_same(call.arguments.get(name), arguments.get(name)) for name in names)
            for call in self._chat.earlier_calls
        )

    def _remembered(self, tool: ToolView) -> dict[str, str]:
        known = self._prompt.known
        return {name: known[name] for name in tool.named(details.identifiers) if name in known}


def _same(stored: Any, found: Any) -> bool:
    """An amount may have been stored as text."""
    return str(stored) == str(found) or details.amounts(str(stored)) == [found]
