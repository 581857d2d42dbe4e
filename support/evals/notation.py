"""A case's lists as lines of text, for a form's fields and a spreadsheet's cells alike."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from django.utils.translation import gettext

from agents_app.spec.context import as_text

_BREAK = re.compile(r"^[ \t]*---[ \t]*$", re.MULTILINE)
_LOOKS_LIKE_A_BREAK = re.compile(r"^([ \t]*)(\\*---[ \t]*)$", re.MULTILINE)
_ESCAPED_BREAK = re.compile(r"^([ \t]*)\\(\\*---[ \t]*)$", re.MULTILINE)
_REFUND = re.compile(
    r"(?P<amount>[\d.]+)(?: (?P<status>[a-z]+))?(?: (?P<days_ago>\d+) days? ago)?(?P<reviewed> after review)?"
)
_PAIR = re.compile(r'\s*(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s"]+)(?:\s+|$)')


def _unreadable(line: str, example: str) -> ValueError:
    return ValueError(
        gettext("“%(line)s” cannot be read. Write it like this: %(example)s")
        % {"line": line[:100], "example": example}
    )


def lines_in(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def names_in(text: str) -> list[str]:
    return re.findall(r"[^\s,，、;>→]+", text.replace("->", ">").lower())


def messages_in(text: str) -> list[str]:
    """A message may have several lines, so a line of three dashes parts them."""
    parts = _BREAK.split(text.replace("\r\n", "\n"))
    return [_ESCAPED_BREAK.sub(r"\1\2", part).strip() for part in parts if part.strip()]


def messages_as_text(messages: Iterable[str]) -> str:
    return "\n---\n".join(_LOOKS_LIKE_A_BREAK.sub(r"\1\\\2", message) for message in messages)


def _pairs_in(text: str, line: str, example: str) -> dict[str, str]:
    pairs, position = {}, 0
    while position < len(text):
        if not (match := _PAIR.match(text, position)) or match[1] in pairs:
            raise _unreadable(line, example)
        try:
            pairs[match[1]] = json.loads(match[2]) if match[2].startswith('"') else match[2]
        except ValueError:
            raise _unreadable(line, example) from None
        position = match.end()
    return pairs


def _pairs_as_text(pairs: Mapping[str, Any]) -> str:
    def written(value: str) -> str:
        return value if re.fullmatch(r'[^\s"]+', value) else json.dumps(value, ensure_ascii=False)

    return " ".join(f"{name}={written(as_text(value))}" for name, value in pairs.items())


def call_in(line: str) -> dict[str, Any]:
    tool, _, rest = line.partition(" ")
    return {"tool": tool, "arguments": _pairs_in(rest, line, "request_refund order_id=ORD-1 amount=99")}


def call_as_line(tool: str, arguments: Mapping[str, Any]) -> str:
    return f"{tool} {_pairs_as_text(arguments)}".strip()


def refunds_in(text: str) -> list[dict[str, Any]]:
    refunds = []
    for part in filter(None, map(str.strip, re.split("[;；]", text))):
        if not (match := _REFUND.fullmatch(part)):
            raise _unreadable(part, "20 paid 3 days ago; 50 flagged")
        given = {key: value for key, value in match.groupdict().items() if value}
        refunds.append(given | {"reviewed": "reviewed" in given})
    return refunds


def refunds_as_text(refunds: Iterable[Mapping[str, Any]]) -> str:
    return "; ".join(
        f"{row['amount']} {row.get('status', 'paid')}"
        + (f" {row['days_ago']} days ago" if row.get("days_ago") else "")
        + (" after review" if row.get("reviewed") else "")
        for row in refunds
    )


def order_in(line: str) -> dict[str, Any]:
    order: dict[str, Any] = _pairs_in(line, line, "number=ORD-1 total=299 currency=CNY status=shipped")
    return order | {"refunds": refunds_in(order.get("refunds", ""))}


def order_as_line(order: Mapping[str, Any]) -> str:
    return _pairs_as_text(
        {**order, "refunds": refunds_as_text(order["refunds"])} if "refunds" in order else order
    )
