"""A case as a spreadsheet's row."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from django import forms
from django.utils.translation import gettext, gettext_noop

from agents_app.definitions.admin.fields import UpdatesField
from agents_app.guardrails.folding import fold
from support.core.sheets import Cell, Unusable
from support.core.table import Layout
from support.orders.defusing import keep_apostrophe, restore

from . import notation
from .cases import MAX_CASES

LAYOUT = Layout(
    gettext_noop("cases"),
    {
        "name": ("case", "case name", "名称"),
        "messages": (
            "message",
            "text",
            "utterance",
            "sentence",
            "question",
            "input",
            "消息",
            "顾客消息",
            "问题",
        ),
        "customer": ("顾客",),
        "context": ("上下文",),
        "orders": ("订单",),
        "agent": ("expected agent", "final agent", "intent", "label", "意图"),
        "path": ("expected path", "路径"),
        "blocked": ("拦截",),
        "tools": ("tool", "工具"),
        "never_tools": (),
        "refund": ("refund outcome", "退款"),
        "says": ("must say", "must contain"),
        "never_says": ("must not say", "must not contain"),
        "language": ("reply language", "语言"),
        "rubric": ("评分标准",),
        "active": ("启用",),
    },
    required=("messages",),
    max_rows=MAX_CASES,
)
_YES, _NO = ("yes", "y", "true", "1", "是"), ("no", "n", "false", "0", "否")


def yes_or_no(text: str) -> bool:
    if (word := fold(text).strip()) not in _YES + _NO:
        raise ValueError(gettext("Write yes or no, or leave it empty."))
    return word in _YES


def _context_in(text: str) -> dict[str, str]:
    try:
        return UpdatesField().value_of(notation.lines_in(text))
    except forms.ValidationError as error:
        raise ValueError(error.messages[0]) from None


def _each_line(read: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    return lambda text: list(map(read, notation.lines_in(text)))


_READERS: dict[str, Callable[[str], Any]] = {
    "messages": notation.messages_in,
    "customer": lambda text: re.sub(r"[\s-]+", "_", text.lower()),
    "context": _context_in,
    "orders": _each_line(notation.order_in),
    "path": notation.names_in,
    "blocked": yes_or_no,
    "tools": _each_line(notation.call_in),
    "never_tools": notation.names_in,
    "refund": str.lower,
    "says": notation.lines_in,
    "never_says": notation.lines_in,
    "language": str.lower,
    "active": yes_or_no,
}
_WRITERS: dict[str, Callable[[Any], str]] = {
    "messages": notation.messages_as_text,
    "context": UpdatesField().prepare_value,
    "orders": lambda orders: "\n".join(map(notation.order_as_line, orders)),
    "path": " > ".join,
    "blocked": lambda value: "yes" if value else "no",
    "tools": lambda calls: "\n".join(notation.call_as_line(c["tool"], c.get("arguments", {})) for c in calls),
    "never_tools": ", ".join,
    "says": "\n".join,
    "never_says": "\n".join,
    "active": lambda value: "yes" if value else "no",
}


def value_of_text(column: str, text: str) -> Any:
    """Raises ValueError."""
    return _READERS.get(column, str)(text.replace("\r\n", "\n").replace("\r", "\n"))


def value_of_cell(column: str, cell: Cell) -> Any:
    if isinstance(cell, Unusable):
        raise ValueError(f"{cell} {gettext(cell.problem)}")
    if isinstance(cell, datetime):
        raise ValueError(
            gettext("The spreadsheet has made this a date. Format the cell as text, and type it again.")
        )
    return value_of_text(column, restore(str(cell)))


def text_of_value(column: str, value: Any) -> str:
    return _WRITERS.get(column, str)(value)


def as_row(data: Mapping[str, Any]) -> list[str]:
    return [
        keep_apostrophe(text_of_value(name, data[name])) if name in data else "" for name in LAYOUT.columns
    ]
