"""A JSON schema that staff type: of an agent's structured output, or of a tool's arguments."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator

from agents_app.wording import gettext, listed

from .base import Text

MAX_DEPTH = 5
# Not `$ref`, which could be fetched, nor `pattern`, which Python does not match in linear time.
_KEYWORDS = (
    *("$schema", "title", "description", "default", "examples", "format", "type", "enum", "const", "anyOf"),
    *("properties", "required", "additionalProperties", "items", "minItems", "maxItems"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
)


@lru_cache(maxsize=256)
def _validator(text: str) -> Any:
    from jsonschema import Draft202012Validator, SchemaError  # Slow to import, and few teams need it.

    try:
        schema = json.loads(text)
        _check_keywords(schema, depth=0)
        Draft202012Validator.check_schema(schema)
    except json.JSONDecodeError as error:
        raise ValueError(
            gettext("The schema is not JSON: %(msg)s, on its line %(lineno)s")
            % {"msg": error.msg, "lineno": error.lineno}
        ) from None
    except RecursionError:
        raise ValueError(
            gettext("The schema is nested more than %(limit)s deep") % {"limit": MAX_DEPTH}
        ) from None
    except SchemaError as error:
        raise ValueError(
            gettext("The schema is faulty at %(json_path)s: %(message)s")
            % {"json_path": error.json_path, "message": error.message}
        ) from None
    if not isinstance(schema, dict) or schema.get("type") != "object" or not schema.get("properties"):
        raise ValueError(gettext('The schema needs "type": "object" and some "properties"'))
    return Draft202012Validator(schema)


def _check_keywords(schema: Any, depth: int) -> None:
    if not isinstance(schema, dict):
        return
    if depth > MAX_DEPTH:
        raise RecursionError
    if unknown := schema.keys() - _KEYWORDS:
        raise ValueError(
            gettext("The schema may not use “%(keyword)s”. It may use %(names)s")
            % {"keyword": min(unknown), "names": listed(_KEYWORDS)}
        )
    properties, alternatives = schema.get("properties"), schema.get("anyOf")
    parts = [schema.get("items"), schema.get("additionalProperties")]
    parts += properties.values() if isinstance(properties, dict) else ()
    parts += alternatives if isinstance(alternatives, list) else ()
    for part in parts:
        _check_keywords(part, depth + 1)


def schema_of(text: str) -> dict[str, Any]:
    return dict(_validator(text).schema)


def output_fields(text: str) -> list[str]:
    """Each field by its dotted path."""
    return list(_paths(schema_of(text))) if text else []


def _paths(schema: Any) -> Iterator[str]:
    for name, part in schema.get("properties", {}).items() if isinstance(schema, dict) else ():
        yield name
        yield from (f"{name}.{path}" for path in _paths(part))


def output_faults(text: str, output: Any) -> list[str]:
    return list(schema_errors(text, output))


def schema_errors(text: str, data: Any) -> Iterator[str]:
    return (f"{error.json_path}: {error.message}" for error in _validator(text).iter_errors(data))


def _usable(text: str) -> str:
    if text:
        _validator(text)
    return text


SchemaText = Annotated[Text, AfterValidator(_usable)]
