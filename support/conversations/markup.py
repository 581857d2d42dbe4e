"""A message as HTML that is safe to put in a page."""

import re
from typing import Any

from django.utils.html import linebreaks
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from agents_app.runtime.values import Kind

# No images: a model can be talked into writing one whose address carries private data.
# No link references: a line such as "[Status]: shipped" would be read as one, and vanish.
_markdown = (
    MarkdownIt("commonmark", {"html": False, "breaks": True}).disable(["image", "reference"]).enable("table")
)
_UNFINISHED_LINK = re.compile(r"\[([^\[\]\n]{0,200})(\](\([^()\s]{0,2000})?)?\Z")


def _open_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> Any:
    tokens[index].attrs |= {"target": "_blank", "rel": "noopener noreferrer nofollow"}
    return renderer.renderToken(tokens, index, options, env)


_markdown.add_render_rule("link_open", _open_link)


def message_html(kind: str, text: str) -> SafeString:
    """Agents write Markdown. Whatever a person types stays exactly as typed."""
    if not text:
        return SafeString()
    return mark_safe(_markdown.render(text) if kind == Kind.AGENT else linebreaks(text, autoescape=True))


def draft_html(text: str) -> SafeString:
    """A reply that is still being written, without the marks that it has opened and not yet closed."""
    text = _UNFINISHED_LINK.sub(r"\1", text).rstrip("*` \n")
    paragraph = text.rpartition("\n\n")[2]
    if "```" not in text:
        text += "".join(mark for mark in ("`", "**") if paragraph.count(mark) % 2)
    return mark_safe(message_html(Kind.AGENT, text).strip())
