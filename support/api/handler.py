from typing import Any

from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest

from support.core.serving import Handler


class BareHandler(Handler):
    """Serves the API, which uses no cookies, without middleware."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware()
        self._view_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._call_view)

    def _call_view(self, request: HttpRequest) -> Any:
        request.get_host()  # Refuses a foreign host name, as the middleware would.
        response = self._get_response(request)  # type: ignore[attr-defined]
        response["X-Content-Type-Options"] = "nosniff"
        return response
