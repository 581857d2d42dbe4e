"""Keep a public install on HTTPS. This stands before the API too, which runs no middleware."""

from typing import Any
from urllib.parse import quote

from django.conf import settings

from support.core.origins import header, names_loopback

PROBES = ("/healthz", "/livez", "/readyz", "/metrics")


def with_https_only(application: Any) -> Any:
    async def guarded(scope: Any, receive: Any, send: Any) -> None:
        said = header(scope, b"x-forwarded-proto")
        if not _should_have_been_https(scope):
            await application(scope, receive, send)
        elif not said and header(scope, b"x-forwarded-for"):
            # A proxy that does not say how it was reached would be redirected for ever.
            await application(scope | {"scheme": "https"}, receive, send)
        elif said.startswith("https"):  # And so would one that says it, and is not believed.
            advice = f"Add the address of the proxy ({scope['client'][0]}) to FORWARDED_ALLOW_IPS."
            await respond(send, 400, advice.encode(), content_type="text/plain")
        else:
            query = quote(scope["query_string"], safe="%&=+/:,;@")
            location = settings.PUBLIC_URL + quote("/" + scope["path"].lstrip("/")) + (query and f"?{query}")
            await respond(send, 308, b"", location=location)

    return guarded


def _should_have_been_https(scope: Any) -> bool:
    return (
        scope["scheme"] == "http"
        and settings.PUBLIC_URL.startswith("https:")
        and scope["path"] not in PROBES
        and not names_loopback(header(scope, b"host"))
    )


async def respond(send: Any, status: int, body: bytes, **headers: str) -> None:
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": pairs})
    await send({"type": "http.response.body", "body": body})
