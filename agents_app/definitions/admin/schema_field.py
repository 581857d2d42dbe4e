"""A structured output's schema, typed as one field on each line or as JSON."""

import json
from contextlib import suppress
from typing import Any

from django import forms
from django.utils.translation import gettext

from agents_app.wording import listed

from .fields import parse_line

_TYPES = {"text": "string", "number": "number", "whole number": "integer", "yes or no": "boolean"}
_LINE = rf"([a-z]\w*)\s*(?:\(\s*({'|'.join(_TYPES)})?[\s,]*(required)?\s*\))?\s*(?:[:：]\s*(.*))?"


class SchemaField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 4})

    def clean(self, value: Any) -> str:
        text: str = super().clean(value)
        return text if not text or text.startswith("{") else _schema_from(text)

    def prepare_value(self, value: Any) -> Any:
        """Lines, if they say exactly what is stored."""
        with suppress(
            ValueError, TypeError, LookupError, AttributeError, RecursionError, forms.ValidationError
        ):
            if _schema_from(lines := _lines_from(json.loads(value))) == value:
                return lines
        return value


def _schema_from(text: str) -> str:
    example = gettext(
        "eta_days (whole number, required): Days until it arrives. The types are %(types)s."
    ) % {"types": listed(_TYPES)}
    fields = [parse_line(_LINE, line.strip(), example) for line in text.splitlines() if line.strip()]
    properties = {
        field[1]: {"type": _TYPES[field[2] or "text"]} | ({"description": field[4]} if field[4] else {})
        for field in fields
    }
    if len(properties) < len(fields):
        raise forms.ValidationError(gettext("A field is named twice."))
    schema = {
        "type": "object",
        "properties": properties,
        "required": [field[1] for field in fields if field[3]],
    }
    return json.dumps(schema, ensure_ascii=False, indent=2)


def _lines_from(schema: dict[str, Any]) -> str:
    words = {kind: word for word, kind in _TYPES.items()}
    return "\n".join(
        f"{name} ({words[field['type']]}{', required' * (name in schema['required'])})"
        + (f": {field['description']}" if "description" in field else "")
        for name, field in schema["properties"].items()
    )
