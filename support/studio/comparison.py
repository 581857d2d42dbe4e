"""Changes laid out side by side, with the words that differ marked."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from django.utils.translation import gettext

from agents_app.spec.diff import TEAM_PART, Change

from .places import PLACES

CONTEXT_LINES = 1
MAX_PAIRS = 1_000_000  # Matching is quadratic, so longer passages are marked whole.
_WORD = re.compile(r"[A-Za-z0-9_]+|.", re.DOTALL)

Piece = tuple[str, bool]
"""Text, and whether it differs."""


@dataclass(frozen=True)
class Row:
    place: str
    before: list[Piece]
    after: list[Piece]


@dataclass(frozen=True)
class Section:
    part: str
    title: str
    rows: list[Row]


def side_by_side(changes: Iterable[Change]) -> list[Section]:
    sections: dict[str, Section] = {}
    for change in changes:
        title = (
            gettext("The team: its settings, context and rules")
            if change.part == TEAM_PART
            else gettext("Agent %(part)s") % {"part": change.part}
        )
        section = sections.setdefault(change.part, Section(change.part, title, []))
        section.rows.append(_row(change))
    return list(sections.values())


def _row(change: Change) -> Row:
    old, new = change.before.splitlines(keepends=True), change.after.splitlines(keepends=True)
    row = Row(PLACES.translate(change.place), [], [])
    for is_same, removed, added in _stretches(old, new):
        if is_same and len(removed) > 2 * CONTEXT_LINES + 1:
            removed = added = [*removed[:CONTEXT_LINES], "…\n", *removed[-CONTEXT_LINES:]]
        words = _WORD.findall("".join(removed)), _WORD.findall("".join(added))
        for is_kept, before, after in [(True, *words)] if is_same else _stretches(*words):
            row.before.extend([("".join(before), not is_kept)] * bool(before))
            row.after.extend([("".join(after), not is_kept)] * bool(after))
    return row


def _stretches(old: list[str], new: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    if len(old) * len(new) > MAX_PAIRS:
        yield False, old, new
        return
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield tag == "equal", old[old_start:old_end], new[new_start:new_end]
