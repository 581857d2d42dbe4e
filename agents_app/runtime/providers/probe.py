"""Try a provider once, the way an agent would use it."""

import time
from dataclasses import dataclass
from typing import Any

from agents import FunctionTool

from agents_app.wording import gettext_noop

from ..values import Endpoint
from . import ask, model_name
from .base import as_provider_error, lone_request, safe_details

_ADVICE = {
    401: gettext_noop("Check the API key."),
    403: gettext_noop("Check the API key, and that it may use this model."),
    404: gettext_noop("Check the model's name, the API style and the base URL, which usually ends in /v1."),
    429: gettext_noop("The account is over its quota or its rate limit."),
}


@dataclass(frozen=True)
class Probe:
    is_usable: bool
    summary: str


async def _never_run(_context: Any, _arguments: str) -> None: ...


async def probe(endpoint: Endpoint) -> Probe:
    tool = FunctionTool("ping", "Shows that you can call tools.", {"type": "object"}, _never_run)
    request = lone_request("This is a connection test.", "Call the tool ping.", [tool])
    model, start = model_name(endpoint, ""), time.monotonic()
    try:
        answer = await ask(endpoint, model, request, lambda _text: None)
    except Exception as error:
        failure = as_provider_error(error)
        details = "a web page" if failure.details.startswith("<") else safe_details(failure, endpoint)
        cause = ": ".join(filter(None, (str(failure), details.rstrip("."))))
        advice = _ADVICE.get(
            failure.status, gettext_noop("Check the base URL, and that the server is running.")
        )
        summary = gettext_noop("%(model)s did not answer: %(error)s. %(cause)s")
        return Probe(False, summary % {"model": model, "error": cause, "cause": advice})
    if answer.calls:
        summary = gettext_noop("%(model)s answered in %(seconds)s s, and called a tool as asked.")
    else:
        summary = gettext_noop(
            "%(model)s answered in %(seconds)s s, but called no tool. "
            "Agents need a model that can call tools."
        )
    return Probe(bool(answer.calls), summary % {"model": model, "seconds": f"{time.monotonic() - start:.1f}"})
