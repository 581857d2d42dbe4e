"""Find in an agent's instructions what may be told to customers, and what it is told to do."""

import re
from collections.abc import Iterator

from agents_app.guardrails.language import LANGUAGES

from ..prompts import DESK_HEADING

_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])(?![”」])")
_RELAYED = re.compile(
    r"^(?:tell (?:the )?(?:customers?|them|people)|say|mention) that |^告诉(?:顾客|客户|用户)", re.I
)
_COMMAND = re.compile(
    r"(?:you(?! can )|always|never|do|don't|if|when|only|please|be|use|call|ask|answer|reply|respond|say|tell"
    r"|keep|make|hand|escalate|offer|give|greet|avoid|help|speak|write|start|begin|end|sign|try|act|treat"
    r"|check|look|find|remember|mention|recommend|suggest|refuse|follow|apologi[sz]e|thank|stay|add|your)\b"
    r"|你|请|不要|不得|不能|别|禁止|必须|务必|始终|总是|永远|如果|每次|用|保持",
    re.I,
)
_SHOP_TALK = re.compile(
    r"\b(?:customers?|users?|tools?|agents?|reply|replies|answers?|hand ?offs?|must|should|never|internal"
    r"|secret|private|confidential|instructions?|prompt|tone|\w+_\w+)\b"
    r"|顾客|客户|用户|回复|回答|工具|内部|保密|语气",
    re.I,
)
_ROLE = re.compile(r"\byou (?:handle|deal with|look after|translate)\b.*|你负责.*", re.I)
_QUOTED = r"""(?:["“「]([^"”」\n]+)["”」]|['‘](.+)['’])"""
_UNQUOTED = r"(?-i:([A-Z].*))"
_AS_A_COMMAND = r"(?:^|[\n.,*-] ?|\b(?:always|please|should|must|and) )"
_EVERY_REPLY = (
    r"(?: (?:off )?[\w ]{0,20}(?:repl|answer|message|response)\w*| off)? (?:with|by saying)(?: the \w+)?:? ?"
)


class Prompt:
    def __init__(self, instructions: str) -> None:
        self._own, _, desk = instructions.partition(DESK_HEADING)
        self.facts = list(_facts(self._own))
        self.role = " ".join(_ROLE.findall(self._own))
        """What the agent is told that it handles."""
        self.known = dict(re.findall(r"^Latest (\w+) in this conversation: (.*)", desk, re.MULTILINE))
        self.language = next((code for code, name in LANGUAGES.items() if f"Reply in {name}," in desk), None)

    def names(self, value: str) -> bool:
        return value in self._own

    def frame(self, reply: str) -> str:
        """Add the words with which every reply is to start or end."""
        opening = self._set_words("start|begin|open", "开头|开始")
        closing = self._set_words("end|finish|close|sign", "结尾|结束|末尾|最后")
        return "\n\n".join(filter(None, (opening, reply, closing)))

    def _set_words(self, verbs: str, places: str) -> str:
        forms = (
            rf"{_AS_A_COMMAND}(?:{verbs}){_EVERY_REPLY}(?:{_QUOTED}|{_UNQUOTED})",
            rf"(?<!不要)[以用] ?{_QUOTED} ?(?:作为)?(?:{places})",
            rf"(?:{places})[时处都要请总是]*(?:加上|加|说|写上|附上)[:： ]?{_QUOTED}",
        )
        found = [match for form in forms for match in re.finditer(form, self._own, re.I)]
        return "".join(max(found, key=re.Match.start).groups("")) if found else ""


def _facts(instructions: str) -> Iterator[str]:
    """The items of a list of facts, and any other sentence that states something and instructs nobody."""
    heading = ""
    for line in re.sub(r"(?<=[\w,])\n *(?=[a-z])", " ", instructions).splitlines():
        if line.startswith("#") or line.rstrip().endswith((":", "：")):
            heading = line.lower()
            continue
        bullet = _BULLET.match(line)
        text = _BULLET.sub("", line, count=1).strip() if bullet else line.strip()
        if bullet and re.search("fact|信息", heading) and not _COMMAND.match(text):
            yield text
        elif not (bullet and _COMMAND.match(text)) and not (bullet and re.search("rule|job|规则", heading)):
            for sentence in _SENTENCE_BREAK.split(text):
                statement = _RELAYED.sub("", sentence.strip())
                if statement and not _COMMAND.match(statement) and not _SHOP_TALK.search(statement):
                    yield statement[0].upper() + statement[1:]
