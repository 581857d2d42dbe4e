"""Read a file of cases: CSV, xlsx or YAML."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from django.utils.translation import gettext

from agents_app.guardrails.masking import mask
from agents_app.spec.validation import InvalidTeam
from agents_app.spec.yaml_form import line_of, read_yaml
from agents_app.wording import labelled
from support.core.errors import Refused
from support.core.sheets import MIB
from support.core.table import PROBLEMS_SHOWN, read_table

from .cases import MAX_CASES, parse_script
from .columns import LAYOUT, value_of_cell, value_of_text
from .notation import call_in, order_in
from .script import Script

FORMAT = 1
MAX_MIB = 2
_ITEM_READERS: dict[str, Callable[[str], Any]] = {"tools": call_in, "orders": order_in}

Item = tuple[str, dict[str, Any]]


class Entry(NamedTuple):
    place: str
    """Its row or line."""
    script: Script
    is_active: bool


@dataclass(frozen=True)
class CaseFile:
    entries: list[Entry]
    columns: list[str]
    """Those that the file has. In the others, a stored case keeps its values."""
    ignored: list[str]


def read_path(path: Path) -> CaseFile:
    try:
        with path.open("rb") as file:
            return read_cases(file, path.name)
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None


def read_cases(file: BinaryIO, name: str) -> CaseFile:
    if name.lower().endswith((".yaml", ".yml", ".json")):
        return CaseFile(_entries(_yaml_items(file), _yaml_value), list(LAYOUT.columns), [])
    table = read_table(file, LAYOUT, max_mib=MAX_MIB)
    rows = (
        (
            table.name_row(number),
            {name: cells[index] for name, cells in table.columns.items() if cells[index] != ""},
        )
        for index, number in enumerate(table.row_numbers)
    )
    return CaseFile(_entries(rows, value_of_cell), list(table.columns), list(map(mask, table.ignored)))


def _entries(items: Iterable[Item], read: Callable[[str, Any], Any]) -> list[Entry]:
    entries: dict[str, Entry] = {}
    problems = []
    for place, given in items:
        try:
            entry = _entry(place, given, read)
            if (first := entries.setdefault(entry.script.key, entry))[1:] != entry[1:]:
                raise Refused(
                    gettext("%(place)s is the same case, but differs. Keep one, or name each.")
                    % {"place": first.place}
                )
        except Refused as refusal:
            problems += [labelled(place, line) for line in str(refusal).split("\n")]
            if len(problems) >= PROBLEMS_SHOWN:
                problems.append(gettext("Later rows were not checked."))
                break
    if problems:
        raise Refused(mask("\n".join(problems)))
    if not entries:
        raise Refused(gettext("The file holds no case."))
    return list(entries.values())


def _entry(place: str, given: dict[str, Any], read: Callable[[str, Any], Any]) -> Entry:
    data: dict[str, Any] = {"messages": []}
    for name, value in given.items():
        try:
            data[name] = read(name, value)
        except ValueError as error:
            raise Refused(labelled(name, error)) from None
    if not data["messages"]:
        raise Refused(labelled("messages", gettext("Write a message first.")))
    is_active = data.pop("active", True)
    return Entry(place, parse_script(data), is_active is True)


def _yaml_items(file: BinaryIO) -> Iterator[Item]:
    if len(content := file.read(MAX_MIB * MIB + 1)) > MAX_MIB * MIB:
        raise Refused(
            gettext("The file is larger than %(max_mib)s MiB. Split it and import each part.")
            % {"max_mib": MAX_MIB}
        )
    try:
        root, data = read_yaml(content)
    except InvalidTeam as invalid:
        raise Refused(mask(str(invalid))) from None
    above: tuple[str, ...] = ()
    if (
        isinstance(data, dict)
        and data.keys() <= {"format", "cases"}
        and data.get("format", "1") == str(FORMAT)
    ):
        data, above = data.get("cases", []), ("cases",)
    if not (isinstance(data := data or [], list) and all(isinstance(item, dict) for item in data)):
        raise Refused(
            gettext("The file must hold “format: 1” and, under “cases:”, a list of cases with their keys.")
        )
    if len(data) > MAX_CASES:
        raise Refused(
            gettext("The file has more than %(max_rows)s %(noun)s. Split it and import each part.")
            % {"max_rows": f"{MAX_CASES:,}", "noun": gettext(LAYOUT.noun)}
        )
    for index, item in enumerate(data):
        yield gettext("Line %(line)s") % {"line": line_of(root, (*above, index))}, item


def _yaml_value(name: str, value: Any) -> Any:
    """Whatever a cell may hold, a key or an item may too."""
    if isinstance(value, str) or name == "active":
        return value_of_text(name, str(value))
    if name in _ITEM_READERS and isinstance(value, list):
        return [_ITEM_READERS[name](item) if isinstance(item, str) else item for item in value]
    return value
