"""Take a Markdown file apart into its front matter, title and body."""

import re
from pathlib import PurePath

import yaml
from django.utils.translation import gettext
from markdown_it import MarkdownIt

from support.core.errors import Refused

from .entries import LAYOUT, with_line_feeds
from .models import MAX_BODY_CHARACTERS
from .sources import Source

MAX_FILE_BYTES = 5 * MAX_BODY_CHARACTERS
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_blocks = MarkdownIt("commonmark").disable("inline")
_inline = MarkdownIt("commonmark", {"html": False})


def read_markdown(source: Source) -> dict[str, str]:
    """The file's texts, by the columns of `LAYOUT`."""
    if len(source.content) > MAX_FILE_BYTES:
        raise Refused(
            gettext("An article may have %(limit)s characters. Split this one.")
            % {"limit": f"{MAX_BODY_CHARACTERS:,}"}
        )
    try:
        body = with_line_feeds(source.content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refused(gettext("The file is not UTF-8 text. Save it as UTF-8.")) from None
    texts: dict[str, str] = {}
    if (block := _FRONT_MATTER.match(body)) and (found := _front_matter(block[1])) is not None:
        texts, body = found, body[block.end() :]
    if not texts.get("title"):
        heading, body = _take_heading(body)
        texts["title"] = heading or re.sub(r"[-_]+", " ", PurePath(source.name).stem)
    return texts | {"body": body}


def _front_matter(block: str) -> dict[str, str] | None:
    """None if the block is only text between two rules."""
    try:
        settings = yaml.load(block, yaml.BaseLoader) or {}  # It leaves “No” and “1.10” as text.
    except (yaml.YAMLError, RecursionError):
        raise Refused(
            gettext(
                "The front matter, between the --- lines, is not valid YAML. "
                'Put quotes around a value that holds a colon, as in title: "Returns: a guide".'
            )
        ) from None
    if not isinstance(settings, dict):
        return None
    texts: dict[str, str] = {}
    for key, value in settings.items():
        if (name := LAYOUT.column(key)) in (None, "body"):
            continue
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise Refused(
                gettext("In the front matter, %(key)s must be text or a list of words.") % {"key": key}
            )
        if name == "keywords" and texts.get(name):  # Both keywords and tags.
            items = [texts[name], *items]
        if name not in texts or name in (key, "keywords"):  # So “title” wins over “subject”.
            texts[str(name)] = ", ".join(items)
    return texts


def _take_heading(body: str) -> tuple[str, str]:
    """The first heading as plain text, and the body, less that heading if it stood at the top."""
    tokens = _blocks.parse(body)
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.map:
            words = _inline.parseInline(tokens[place + 1].content)[0].children or []
            title = "".join(
                " " if word.type == "softbreak" else word.content for word in words if word.type != "image"
            )
            return title.strip(), body if place else "\n".join(body.split("\n")[token.map[1] :])
    return "", body
