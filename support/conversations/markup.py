"""A message as HTML that is safe to put in a page."""

import re
from typing import Any

from django.forms.utils import flatatt
from django.utils.html import escape, format_html, linebreaks
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from agents_app.runtime.values import Kind

# No images: a model can be talked into writing one whose address carries private data.
# No link references: a line such as "[Status]: shipped" would be read as one, and vanish.
_markdown = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["image", "reference"]).enable("table")
)
_UNFINISHED_LINK = re.compile(r"\[([^\[\]\n]{0,200})(\](\([^()\s]{0,2000})?)?\Z")
_ADDRESS = re.compile(r"(https?://[\w!#$%&*+,./:;=?@~-]*[\w#/=-])", re.ASCII)
_LINK = {"target": "_blank", "rel": "noopener noreferrer nofollow"}


def with_links(text: str) -> SafeString:
    """Not Django's `urlize`, which needs spaces around an address. Chinese has none."""
    parts = [escape(part) for part in _ADDRESS.split(text)]
    parts[1::2] = [format_html('<a href="{0}"{1}>{0}</a>', part, flatatt(_LINK)) for part in parts[1::2]]
    return mark_safe("".join(parts))


def _link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    env["is_in_link"] = tokens[index].nesting > 0
    if env["is_in_link"]:
        tokens[index].attrs |= _LINK
    return renderer.renderToken(tokens, index, options, env)


def _text(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    text = tokens[index].content
    return (
        renderer.text(tokens, index, options, env)
        if env.get("is_in_link") or "://" not in text
        else with_links(text)
    )


_markdown.add_render_rule("link_open", _link)
_markdown.add_render_rule("link_close", _link)
_markdown.add_render_rule("text", _text)


def message_html(kind: str, text: str) -> SafeString:
    """Agents write Markdown. What a person types stays as typed, and only an operator's addresses link."""
    if not text:
        return SafeString()
    as_typed = with_links if kind == Kind.OPERATOR else escape
    return mark_safe(_markdown.render(text) if kind == Kind.AGENT else linebreaks(as_typed(text)))


def draft_html(text: str) -> SafeString:
    """A reply that is still being written, without the marks that it has opened and not yet closed."""
    text = _UNFINISHED_LINK.sub(r"\1", text).rstrip("*` \n")
    paragraph = text.rpartition("\n\n")[2]
    if "```" not in text:
        text += "".join(mark for mark in ("`", "**") if paragraph.count(mark) % 2)
    return mark_safe(message_html(Kind.AGENT, text).strip())
