"""Tools that Python packages add, through the entry point `switchboard.tools`."""

import asyncio
import inspect
import json
import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache
from importlib.metadata import EntryPoint
from typing import Any
from uuid import UUID

from django.utils.translation import gettext_noop
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from agents_app.runtime.tools import REPLY, TOOLS
from agents_app.spec.base import MAX_NAME, MAX_SLUG, SLUG_PATTERN
from agents_app.spec.references import SEND_REPLY
from support.core.database import release_connection
from support.environment import plugins

from .base import TOO_SLOW, Caller, Connector, Outcome, Request, Verdict, usual_terms
from .models import DEFAULT_TIMEOUT, MAX_TIMEOUT, USUAL_IDENTIFIERS
from .replies import bounded, parsed, succeeded

logger = logging.getLogger(__name__)

_threads = ThreadPoolExecutor(32, "plug-in")


class Declined(Exception):
    """Raised by a tool that has definitely done nothing. The model may read the message."""


@dataclass(frozen=True)
class Call(Caller):
    key: UUID | None = None
    """For a change, the idempotency key: the same on every attempt."""


@dataclass(frozen=True, kw_only=True)
class Tool:
    """What an entry point names. The fields mean what those of an HTTP tool do."""

    description: str
    arguments: type[BaseModel]
    run: Callable[[Any, Call], Any]
    """A plain function, run on a thread. It takes the arguments, and returns data that JSON can hold."""
    changes_something: bool = True
    needs_approval: bool = True
    for_visitors: bool = False
    is_idempotent: bool = False
    timeout: float = DEFAULT_TIMEOUT
    title: str = ""
    title_zh: str = ""
    identifiers: tuple[str, ...] = USUAL_IDENTIFIERS
    sample: str = ""


@dataclass(frozen=True, kw_only=True)
class PluginConnector(Connector):
    run: Callable[[Any, Call], Any]

    def request_for(self, arguments: dict[str, Any], caller: Caller) -> Request:
        return {
            "plugin": self.name,
            "caller": asdict(caller),
            "body": json.dumps(arguments, ensure_ascii=False, indent=2),
        }

    def can_send(self, request: Request) -> bool:
        return request.get("plugin") == self.name

    async def send(self, request: Request, key: UUID | None = None) -> Outcome:
        try:
            return await asyncio.wait_for(
                asyncio.wrap_future(_threads.submit(self._run, request, key)), self.timeout
            )
        except TimeoutError:
            return Outcome(Verdict.UNCLEAR, TOO_SLOW % {"seconds": f"{self.timeout:g}"})

    def example(self) -> Outcome:
        return succeeded(parsed(self.sample))

    def _run(self, request: Request, key: UUID | None) -> Outcome:
        try:
            arguments = self.arguments.model_validate_json(request["body"])
            return succeeded(to_jsonable_python(self.run(arguments, Call(**request["caller"], key=key))))
        except Declined as reason:
            return Outcome(Verdict.REFUSED, gettext_noop("The plug-in declined."), bounded(str(reason)))
        except Exception:
            logger.exception("The plug-in tool %s failed", self.name)
            return Outcome(
                Verdict.UNCLEAR, gettext_noop("The plug-in failed. The server's log has the details.")
            )
        finally:
            release_connection()


@cache
def plugin_tools() -> dict[str, PluginConnector]:
    """Raises BrokenPlugin."""
    return {name: _connector(point) for name, point in plugins.installed(plugins.TOOLS).items()}


def is_reserved(name: str) -> bool:
    return name in TOOLS or name == SEND_REPLY


def _connector(point: EntryPoint) -> PluginConnector:
    tool = plugins.load(point)
    if fault := _fault_of(point.name, tool):
        raise plugins.BrokenPlugin(point, fault)
    terms = vars(tool) | usual_terms(point.name, tool.title, changes_something=tool.changes_something)
    del terms["changes_something"]
    return PluginConnector(**terms | {"results": (REPLY,), "identifiers": tuple(tool.identifiers)})


def _fault_of(name: str, tool: Any) -> str:
    if not re.match(SLUG_PATTERN, name) or len(name) > MAX_SLUG:
        return f"needs a name of at most {MAX_SLUG} lower-case letters, digits, - and _"
    if is_reserved(name):
        return "has the name of one of the desk's tools"
    if not isinstance(tool, Tool):
        return f"must be a {__name__}.Tool"
    if not (isinstance(tool.arguments, type) and issubclass(tool.arguments, BaseModel)):
        return "needs a pydantic model as its arguments"
    if not callable(tool.run) or inspect.iscoroutinefunction(tool.run):
        return "needs a plain function to run, and not an async one"
    if not 0 < tool.timeout <= MAX_TIMEOUT:
        return f"needs a timeout of at most {MAX_TIMEOUT} seconds"
    if max(len(tool.title), len(tool.title_zh)) > MAX_NAME:
        return f"needs a title of at most {MAX_NAME} characters"
    return ""
