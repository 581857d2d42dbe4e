"""Every message has a tag of its own, and every reply names the tags that it answers."""

import re

_TAG = re.compile(r"\bc\d+m\d+\b")
_CALL = re.compile(r"R(\d+):")


def tag(customer: int, message: int) -> str:
    return f"c{customer}m{message}"


def customer_of(tag: str) -> int:
    return int(tag[1:].partition("m")[0])


def question(tag: str) -> str:
    return f"This is my question {tag}, about when you are open."


def reply(call: int, tags: list[str]) -> list[str]:
    """In the pieces that are streamed."""
    return [f"R{call}: I have read ", f"{' and '.join(tags)}. ", "We are open ", "from nine to six."]


def tags_in(text: str) -> list[str]:
    return _TAG.findall(text)


def call_in(text: str) -> int | None:
    """Which of the model's calls wrote this reply, or this start of one."""
    return int(found[1]) if (found := _CALL.match(text)) else None
