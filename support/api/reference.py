"""The OpenAPI file as a page. Swagger UI and Redoc would need a CDN or a looser content security policy."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from support.conversations.tokens import own_origin

from .errors import STATUSES

Schema = dict[str, Any]

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_markdown = MarkdownIt("zero").enable("backticks")


@dataclass(frozen=True)
class Row:
    name: str
    type: str
    is_required: bool
    note: SafeString
    depth: int = 0


class Reference:
    def __init__(self, description: Schema, origin: str) -> None:
        self._paths, self._schemas = description["paths"], description["components"]["schemas"]
        self._origin = origin

    def sections(self) -> dict[str, list[dict[str, Any]]]:
        sections: dict[str, list[dict[str, Any]]] = {}
        for path, calls in self._paths.items():
            for method, call in calls.items():
                sections.setdefault(call["tags"][0], []).append(self._call(method.upper(), path, call))
        return sections

    def _call(self, method: str, path: str, call: Schema) -> dict[str, Any]:
        successes = {status: answer for status, answer in call["responses"].items() if int(status) < 300}
        sent_as, sent = _content(call.get("requestBody", {}))
        answered_as, answered = _content(next(iter(successes.values())))
        query = [each for each in call["parameters"] if each["in"] == "query"]
        tables = {
            "Query": [self._row(each["name"], each["schema"] | each, each.get("required")) for each in query],
            "Body": list(self._rows(sent)),
        }
        return call | {
            "method": method,
            "path": path.removeprefix("/api/v1"),
            "roles": call["x-roles"],
            "text": mark_safe(_markdown.render(call.get("description", ""))),
            "tables": {title: rows for title, rows in tables.items() if rows},
            "example": self._curl(method, path, sent_as, sent),
            "statuses": " or ".join(map(str, successes)),
            "answered_as": answered_as,
            "answer": list(self._rows(answered)),
        }

    def _plain(self, schema: Schema) -> Schema:
        """With its reference followed, and without the choice of null."""
        choices = [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]
        if len(choices) == 1:
            return self._plain(choices[0]) | {key: value for key, value in schema.items() if key != "anyOf"}
        return self._schemas[schema["$ref"].rpartition("/")[2]] | schema if "$ref" in schema else schema

    def _rows(self, schema: Schema, depth: int = 0) -> Iterator[Row]:
        schema = self._plain(schema)
        schema = self._plain(schema.get("items", schema))
        for name, field in schema.get("properties", {}).items():
            yield self._row(name, field, name in schema.get("required", ()), depth)
            yield from self._rows(field, depth + 1)

    def _row(self, name: str, field: Schema, is_required: bool | None, depth: int = 0) -> Row:
        note = mark_safe(_markdown.renderInline(field.get("description", "")))
        return Row(name, self._type(field), bool(is_required), note, depth)

    def _type(self, schema: Schema) -> str:
        if "anyOf" in schema:
            return " | ".join(map(self._type, schema["anyOf"]))
        schema = self._plain(schema)
        if "items" in schema:
            return f"list of {self._type(schema['items'])}"
        if choices := schema.get("enum", [schema["const"]] if "const" in schema else None):
            return " | ".join(map(json.dumps, choices))
        return str(schema.get("format") or schema.get("type", "any"))

    def _curl(self, method: str, path: str, sent_as: str, sent: Schema) -> str:
        lines = [f"curl {'' if method == 'GET' else f'-X {method} '}{self._origin}{path}"]
        lines.append('-H "Authorization: Bearer $KEY"')
        if sent_as == "application/yaml":
            lines.append("--data-binary @team.yaml")
        elif example := self._example(sent):
            lines.append(f"--json '{json.dumps(example)}'")
        return " \\\n  ".join(lines)

    def _example(self, schema: Schema) -> Any:
        """The least that a call needs."""
        schema = self._plain(schema)
        if examples := schema.get("examples"):
            return examples[0]
        if "items" in schema:
            return [self._example(schema["items"])]
        if schema.get("type", "object") == "object":
            return {name: self._example(schema["properties"][name]) for name in schema.get("required", ())}
        return schema.get("maximum", "…")


def _content(message: Schema) -> tuple[str, Schema]:
    return next(((kind, each["schema"]) for kind, each in message.get("content", {}).items()), ("", {}))


def reference_page(request: HttpRequest, description: Schema) -> HttpResponse:
    context = {
        "sections": Reference(description, own_origin(request)).sections(),
        "errors": [
            (status, code, mark_safe(_markdown.renderInline(text)))
            for status, (code, text) in STATUSES.items()
        ],
        "version": description["info"]["version"],
    }
    with translation.override("en"):
        page = render_to_string("api/reference.html", context)
    return HttpResponse(page, headers={"Content-Security-Policy": _POLICY})  # The API has no middleware.
