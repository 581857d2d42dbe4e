"""One article as a file gives it, checked against the model."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db.models import Field
from django.utils.translation import gettext, gettext_noop

from agents_app.guardrails.folding import fold, is_blank
from support.core.errors import Refused
from support.core.table import Layout, quote

from .models import Article
from .sources import MAX_ARTICLES

LAYOUT = Layout(
    gettext_noop("articles"),
    {
        "title": (
            "question",
            "questions",
            "subject",
            "article title",
            "标题",
            "问题",
            "标准问题",
            "文章标题",
        ),
        "body": (
            "answer",
            "answers",
            "content",
            "text",
            "article body",
            "内容",
            "正文",
            "答案",
            "回答",
            "回复",
        ),
        "url": ("link", "public url", "article url", "链接", "网址"),
        "keywords": ("keyword", "tags", "关键词", "关键字", "标签", "相似问题"),
        "hidden": ("draft", "隐藏", "草稿"),
    },
    required=("title", "body"),
    max_rows=MAX_ARTICLES,
)
_YES = ("yes", "y", "true", "1", "x", "是")
_NO = ("no", "n", "false", "0", "否", "")


@dataclass(frozen=True)
class Entry:
    place: str
    """Its file, and its row if it has one."""
    values: dict[str, str | bool]
    """By field. A field that the file does not mention is absent, and keeps its stored value."""


def make_entry(place: str, texts: Mapping[str, str]) -> Entry:
    """`texts` are by the columns of `LAYOUT`."""
    values: dict[str, str | bool] = {}
    for name, text in texts.items():
        if name == "hidden":
            values["is_hidden"] = _yes_or_no(text)
        else:
            values[name] = _checked(name, with_line_feeds(text).strip() if name == "body" else _line(text))
    return Entry(place, values)


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def _yes_or_no(text: str) -> bool:
    if (word := fold(text).strip()) not in _YES + _NO:
        raise Refused(gettext("hidden %(value)s must be yes or no.") % {"value": quote(text)})
    return word in _YES


def _checked(name: str, text: str) -> str:
    field = Article._meta.get_field(name)
    assert isinstance(field, Field)
    assert field.max_length
    if len(text) > field.max_length:
        raise Refused(
            gettext("%(name)s has %(length)s characters, and may have %(max_length)s.")
            % {"name": name, "length": f"{len(text):,}", "max_length": f"{field.max_length:,}"}
        )
    if "\0" in text:
        raise Refused(
            gettext("%(name)s holds a null character. Save the file as UTF-8 text.") % {"name": name}
        )
    if not field.blank and is_blank(text):
        raise Refused(gettext("%(name)s is empty. Fill it in, or leave this article out.") % {"name": name})
    try:
        field.run_validators(text)
    except ValidationError as error:
        raise Refused(
            gettext("%(name)s %(value)s is not valid. %(reason)s")
            % {"name": name, "value": quote(text), "reason": error.messages[0]}
        ) from None
    return text
