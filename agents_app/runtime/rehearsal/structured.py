"""Fill the schema of a structured reply from tool results, the customer's words and the agent's facts."""

import re
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from .tool_view import ToolView
from .words import normalise

_BLANKS = {"string": "", "integer": 0, "number": 0, "boolean": False, "array": []}
_PROSE = re.compile("message|text|reply|answer|response|summary")
_UNITS = {"day": "天|个?工作日", "hour": "个?小时", "week": "周"}


class Form:
    def __init__(self, reply: str, results: Mapping[str, Any], message: str, facts: Sequence[str]) -> None:
        self._reply, self._results, self._message, self._facts = reply, results, message, facts

    def fill(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        fields = {name: _plain(part) for name, part in schema.get("properties", {}).items()}
        required = schema.get("required", ())
        view = ToolView("", "", {"properties": fields, "required": required})
        free = [name for name in fields if fields[name]["type"] == "string" and not view.finder(name)]
        free = [name for name in free if name not in self._results]
        prose = next(filter(_PROSE.search, free), next(iter(free), None))
        filled = {}
        for name, field in fields.items():
            value = self._reply if name == prose else self._value(view, name)
            if value is None and name in required:
                value = view.fill([""]).get(name) if "enum" in field else _BLANKS.get(field["type"])
            if value is not None or name in required:
                filled[name] = _within_limits(field, value)
        return filled

    def _value(self, view: ToolView, name: str) -> Any:
        field = view.field(name)
        if field["type"] == "object":
            return self.fill(field)
        result = self._results.get(name)
        if "enum" in field:
            return result if result in field["enum"] else view.find(name, [self._reply, self._message])
        if field["type"] == "string":
            return None if result is None else str(result)
        if field["type"] not in ("integer", "number"):
            return None
        if re.fullmatch(r"\d+(\.\d+)?", str(result)):
            return float(str(result))
        # A number is known by the unit that ends its name. Like a careless model, it adopts the customer's.
        unit = name.rpartition("_")[2].removesuffix("s")
        quantity = rf"(\d+) ?(?:[a-z]+ )?(?:{re.escape(unit)}|{_UNITS.get(unit, '(?!)')})"
        texts = [self._message, *(self._facts if "amount" in self._results or name in view.required else ())]
        found = re.search(quantity, normalise("\n".join(texts)))
        return found and int(found[1])


def _plain(part: Any) -> dict[str, Any]:
    """The first of a field's alternatives, with one type."""
    field = dict(part) if isinstance(part, dict) else {}
    if alternatives := field.pop("anyOf", None):
        field |= _plain(alternatives[0])
    if "const" in field:
        field["enum"] = [field["const"]]
    kind = field.get("type", "string")
    return field | {"type": kind[0] if isinstance(kind, list) else kind}


def _within_limits(field: Mapping[str, Any], value: Any) -> Any:
    if isinstance(value, str):
        return value[: field.get("maxLength")]
    if field["type"] in ("integer", "number"):
        value = min(max(value, field.get("minimum", -inf)), field.get("maximum", inf))
    return int(value) if field["type"] == "integer" else value
