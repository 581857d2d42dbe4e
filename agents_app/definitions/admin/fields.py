"""Form fields that take lists and pairs as lines of text, so that nobody has to write JSON."""

import re
from typing import Any

from django import forms
from django.utils.translation import gettext


class LinesField(forms.CharField):
    widget = forms.Textarea(attrs={"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else "\n".join(self.lines_of(value))

    def clean(self, value: Any) -> Any:
        return self.value_of([line.strip() for line in super().clean(value).split("\n") if line.strip()])

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), (data or "").replace("\r\n", "\n"))

    def lines_of(self, value: Any) -> list[str]:
        return list(value)

    def value_of(self, lines: list[str]) -> Any:
        return lines


def parse_line(pattern: str, line: str, example: str) -> re.Match[str]:
    if match := re.fullmatch(pattern, line):
        return match
    raise forms.ValidationError(
        gettext("“%(line)s” cannot be read. Write it like this: %(example)s")
        % {"line": line, "example": example}
    )


class UpdatesField(LinesField):
    def lines_of(self, value: dict[str, str]) -> list[str]:
        return [f"{name} = {text}" for name, text in sorted(value.items())]

    def value_of(self, lines: list[str]) -> dict[str, str]:
        pairs = [parse_line(r"([^\s=:]+)\s*[=:：]\s*(.+)", line, "stage = refund") for line in lines]
        if len(updates := {pair[1]: pair[2] for pair in pairs}) < len(pairs):
            raise forms.ValidationError(gettext("A field is named twice."))
        return updates


class HandoffFieldsField(LinesField):
    def lines_of(self, value: list[dict[str, Any]]) -> list[str]:
        return [
            field["name"]
            + (f" ({', '.join(field['choices'])})" if field["choices"] else "")
            + (f": {field['description']}" if field["description"] else "")
            for field in value
        ]

    def value_of(self, lines: list[str]) -> list[dict[str, Any]]:
        example = gettext("priority (low, high): How urgent it is")
        fields = [
            parse_line(r"([^\s(:：]+)\s*(?:\(([^)]*)\))?\s*(?:[:：]\s*(.*))?", line, example)
            for line in lines
        ]
        return [
            {
                "name": field[1],
                "description": field[3] or "",
                "choices": [choice.strip() for choice in (field[2] or "").split(",") if choice.strip()],
            }
            for field in fields
        ]


class TicksField(forms.MultipleChoiceField):
    widget = forms.CheckboxSelectMultiple(attrs={"class": "ticks"})
