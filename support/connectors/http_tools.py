"""A tool that was defined in the admin, as a turn uses it."""

import asyncio
import json
import logging
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from cryptography.fernet import InvalidToken
from django.utils.translation import gettext_noop

from agents_app.definitions.secrets import decrypt
from agents_app.runtime.schema_arguments import arguments_from
from support.core.errors import Refused

from . import templates
from .base import Caller, Connector, Outcome, Request, Verdict, too_long, usual_terms
from .models import HttpTool
from .replies import DOES_NOT_FIT, bounded, parsed, result_keys, succeeded

logger = logging.getLogger(__name__)

MAX_URL_CHARACTERS = 4000
MIN_SECRET_CHARACTERS = 6
WITHOUT_BODY = ("GET", "DELETE")
IDENTITY = ("customer.id", "customer.email", "conversation.id")
IDENTITY_HEADERS = {"Switchboard-Customer": "customer.id", "Switchboard-Conversation": "conversation.id"}
_USUAL_HEADERS = {"user-agent": "Switchboard", "accept": "application/json"}
_ANSWERED = gettext_noop("The shop answered with HTTP %(status)s.")
_REDIRECTED = gettext_noop("The shop answered with a redirect (HTTP %(status)s), which is never followed.")
_LISTS_ERRORS = gettext_noop("The shop answered with a success status, but its reply lists errors.")
_KEY_CHANGED = gettext_noop("SECRET_KEY has changed. Enter the tool's secret headers again.")


@dataclass(frozen=True, kw_only=True)
class HttpConnector(Connector):
    method: str
    url: str
    body: str
    headers: tuple[tuple[str, str], ...]
    encrypted_headers: str = field(repr=False)
    keep: str

    def request_for(self, arguments: dict[str, Any], caller: Caller) -> Request:
        proven = (caller.customer_id, caller.email, caller.conversation_id or str(UUID(int=0)))
        identity = dict(zip(IDENTITY, proven, strict=True))
        for name in templates.names_in(f"{self.url} {self.body} {self.headers}"):
            if identity.get(name) == "":  # Left blank or out, it could ask for everyone's data.
                message = gettext_noop("The shop has not given this customer's %(name)s.") % {"name": name}
                raise Refused(message, code="unavailable")
        values, placed = arguments | identity, templates.names_in(self.url)
        rest = {} if self.body else {name: value for name, value in arguments.items() if name not in placed}
        in_query = self.method in WITHOUT_BODY and not self.body
        url = templates.filled_url(self.url, values, rest if in_query else {})
        if len(url) > MAX_URL_CHARACTERS:
            raise too_long()
        headers = {header: f"{{{name}}}" for header, name in IDENTITY_HEADERS.items() if identity[name]}
        headers |= dict(self.headers)
        body = templates.filled_body(json.loads(self.body), values) if self.body else rest
        return {
            "method": self.method,
            "url": url,
            "headers": {name: templates.filled_header(text, identity) for name, text in headers.items()},
            "body": "" if in_query else json.dumps(body, ensure_ascii=False, indent=2),
        }

    def can_send(self, request: Request) -> bool:
        return templates.origin_of(request.get("url", "")) == templates.origin_of(self.url)

    async def send(self, request: Request, key: UUID | None = None) -> Outcome:
        from .exchange import NoReply, exchange  # Only a process that makes a call loads the client.

        try:
            secret_headers = secret_headers_in(self.encrypted_headers)
        except InvalidToken:
            logger.error("The tool “%s” cannot be used. %s", self.name, _KEY_CHANGED)
            return Outcome(Verdict.NOT_ADMITTED, _KEY_CHANGED, is_internal=True)
        headers = _USUAL_HEADERS | ({"content-type": "application/json"} if request["body"] else {})
        given = request["headers"] | secret_headers | ({"Idempotency-Key": str(key)} if key else {})
        headers = {name: text for name, text in headers.items() if name not in map(str.lower, given)} | given
        try:
            reply = await exchange(request["method"], request["url"], headers, request["body"], self.timeout)
        except NoReply as failure:
            return Outcome(failure.verdict, failure.problem)
        secrets = _telling_parts(secret_headers.values())
        return await asyncio.to_thread(self._outcome, reply.status, reply.text, reply.problem, secrets)

    def example(self) -> Outcome:
        return succeeded(parsed(self.sample), self.keep)

    def _outcome(self, status: int, text: str, problem: str, secrets: list[str]) -> Outcome:
        answered = _ANSWERED % {"status": status}
        if 200 <= status < 300:
            return Outcome(Verdict.DONE, problem) if problem else self._accepted(parsed(text), secrets)
        if 300 <= status < 400:  # A 303 may follow a change that has been made.
            return Outcome(Verdict.UNCLEAR, _REDIRECTED % {"status": status})
        if status in (401, 407):
            return Outcome(Verdict.NOT_ADMITTED, answered)
        if status in (408, 425, 429):
            return Outcome(Verdict.NOT_REACHED, answered)
        if 400 <= status < 500:
            return Outcome(Verdict.REFUSED, answered, bounded(parsed(text), secrets) if text else {})
        return Outcome(Verdict.UNCLEAR, answered)

    def _accepted(self, data: Any, secrets: list[str]) -> Outcome:
        """GraphQL servers and log-in pages answer 200 to a change that they have not made."""
        if self.has_effect and isinstance(data, dict) and data.get("errors"):
            return Outcome(Verdict.UNCLEAR, _LISTS_ERRORS, bounded({"errors": data["errors"]}, secrets))
        outcome = succeeded(data, self.keep, secrets)
        is_in_doubt = self.has_effect and outcome.problem == DOES_NOT_FIT
        return Outcome(Verdict.UNCLEAR, DOES_NOT_FIT) if is_in_doubt else outcome


def secret_headers_in(stored: str) -> dict[str, str]:
    return dict(json.loads(decrypt(stored) or "{}"))


def _telling_parts(values: Collection[str]) -> list[str]:
    """Each value, and the token of one such as “Bearer TOKEN”."""
    parts = (part for value in values for part in (value, value.split()[-1]))
    return [part for part in parts if len(part) >= MIN_SECRET_CHARACTERS]


def connector_of(row: HttpTool) -> HttpConnector:
    as_stored = (
        *("description", "is_enabled", "method", "url", "body", "encrypted_headers", "for_visitors"),
        *("timeout", "keep", "sample", "needs_approval", "is_idempotent", "title_zh"),
    )
    return HttpConnector(
        **{name: getattr(row, name) for name in as_stored},
        **usual_terms(row.name, row.title, changes_something=row.changes_something),
        arguments=arguments_from(row.arguments),
        results=result_keys("" if row.changes_something else row.keep),
        identifiers=tuple(row.identifiers.replace(",", " ").split()),
        headers=tuple(row.headers.items()),
    )


def stored_tools(names: Collection[str] | None) -> list[HttpConnector]:
    rows = HttpTool.objects.all() if names is None else HttpTool.objects.filter(name__in=names)
    return list(map(connector_of, rows))
