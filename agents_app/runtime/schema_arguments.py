"""The arguments of a tool that staff describe with a JSON schema."""

from functools import lru_cache
from itertools import islice
from typing import Any

from pydantic import BaseModel, RootModel, model_validator

from agents_app.spec.output import schema_errors, schema_of

NO_ARGUMENTS = {"type": "object", "properties": {}}
FAULTS_NAMED = 5


@lru_cache(maxsize=256)
def arguments_from(text: str) -> type[BaseModel]:
    """Blank text describes no arguments. None passes that the schema does not name, whatever it says."""
    schema: dict[str, Any] = (schema_of(text) if text else NO_ARGUMENTS) | {"additionalProperties": False}
    schema.pop("$schema", None)  # Some providers refuse it.

    class Arguments(RootModel[dict[str, Any]]):
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
            return schema

        @model_validator(mode="before")
        @classmethod
        def _check(cls, given: dict[str, Any]) -> dict[str, Any]:
            if unknown := given.keys() - schema["properties"].keys():
                raise ValueError(f"there is no argument “{min(unknown)}”")
            # Models write null for what they mean to leave out.
            given = {
                name: value
                for name, value in given.items()
                if value is not None or name in schema.get("required", ())
            }
            if text and (faults := list(islice(schema_errors(text, given), FAULTS_NAMED))):
                raise ValueError("; ".join(fault[:200] for fault in faults))
            return given

    return Arguments
