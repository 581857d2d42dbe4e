from typing import Any

from django.core.handlers.asgi import ASGIHandler
from django.core.handlers.exception import convert_exception_to_response
from django.http import HttpRequest


class BareHandler(ASGIHandler):
    """Serves the API, which uses no cookies, without middleware: each layer costs two thread hops."""

    def load_middleware(self, is_async: bool = False) -> None:
        super().load_middleware(is_async)
        self._view_middleware: list[Any] = []
        self._middleware_chain = convert_exception_to_response(self._respond)

    async def _respond(self, request: HttpRequest) -> Any:
        request.get_host()  # Refuses a foreign host name, as the middleware would.
        response = await self._get_response_async(request)  # type: ignore[attr-defined]
        response["X-Content-Type-Options"] = "nosniff"
        return response
