"""The OpenAPI file: django-ninja's, with each call's roles and errors."""

from typing import Any

from django.core.exceptions import ImproperlyConfigured
from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from .errors import STATUSES, Error

_OF_ANY_CALL = (401, 403, 404, 422, 429, 503)
_OF_A_WRITE = (400, 409, 413)


class _Description(OpenAPISchema):
    def operation_details(self, operation: Operation) -> dict[str, Any]:
        details = super().operation_details(operation)
        key: Any = operation.auth_callbacks[0]
        details["x-roles"] = key.roles
        details["summary"] = details["summary"].capitalize().replace(" url", " URL")
        extra = (operation.openapi_extra or {}).get("responses", {})
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        details["responses"] |= extra | {
            status: {"description": STATUSES[status][1], "content": content}
            for status in sorted((*_OF_ANY_CALL, *(() if "GET" in operation.methods else _OF_A_WRITE)))
        }
        self.schemas["Error"] = Error.model_json_schema()
        return details

    def add_schema_definitions(self, definitions: dict[str, Any]) -> None:
        for name, schema in definitions.items():
            if self.schemas.setdefault(name, schema) != schema:
                raise ImproperlyConfigured(f"Two of the API's types are called {name}.")


class DescribedApi(NinjaAPI):
    _description: OpenAPISchema | None = None

    def get_openapi_schema(self, **_: Any) -> OpenAPISchema:
        """Made once: it needs no key, and takes a tenth of a second."""
        self._description = self._description or _Description(self, "/api/v1/")
        return self._description

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__
