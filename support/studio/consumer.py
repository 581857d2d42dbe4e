"""The playground's socket. It sends each step of a turn as a fragment for htmx to put in place."""

import asyncio
import json
import logging
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from uvicorn.protocols.utils import ClientDisconnected

from agents_app.definitions.models import Team
from agents_app.runtime.values import Delta, Discard, Entry, Kind, ModelInput, Output, Step
from agents_app.spec.validation import InvalidTeam
from support.conversations.customer_view import customer_frame
from support.conversations.models import Event
from support.core import limits
from support.core.database import in_database
from support.core.errors import Refused
from support.core.sockets import Consumer

from .playground_page import MAY_PLAY, MAY_POSE, SetupForm

if TYPE_CHECKING:
    from .playground import Playground

logger = logging.getLogger(__name__)


class PlaygroundConsumer(Consumer):
    _turn: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await self.accept()
        try:
            self._playground = await in_database(self._open)
        except PermissionDenied:
            await self.close(4403)
            return
        self._running: dict[int, Step] = {}
        self._steps, self._draft = 0, ""
        await self._show("ready")

    def stop_tasks(self) -> None:
        if self._turn:
            self._turn.cancel()

    def _open(self) -> "Playground":
        from .playground import Playground

        user = self.session_user()
        team = Team.objects.filter(pk=self.scope["url_route"]["kwargs"]["pk"]).first()
        if team is None or not (form := SetupForm(self.query, team=team, user=user)).is_valid():
            raise PermissionDenied
        customer = form.cleaned_data.get("customer")
        self._needs = MAY_PLAY + MAY_POSE * bool(customer)
        self._check_access()
        return Playground(team.pk, customer, form.values, self.language)

    def _check_access(self) -> None:
        """For each message, so that logging out or losing a role ends the chat."""
        user = self.session_user()
        if not (user.is_staff and user.has_perms(self._needs)):
            raise PermissionDenied
        self._user_id = user.pk

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            text = str(json.loads(text_data or "")["text"])
        except (ValueError, TypeError, KeyError, RecursionError):
            await self.close(1003)
            return
        if self._turn and not self._turn.done():
            await self._show("problem", problem=_("Wait for the answer first."))
        elif not limits.MESSAGES.allows(f"playground:{self._user_id}"):
            await self._show("problem", problem=_("That is too many messages. Wait a minute."))
        else:
            with translation.override(settings.LANGUAGE_CODE):  # The task keeps it: models read English.
                self._turn = asyncio.create_task(self._answer(text))

    async def _answer(self, text: str) -> None:
        playground = self._playground
        try:
            await in_database(self._check_access)
            async for output in playground.say(text):
                await self._show_progress()
                await self._show_output(output)
        except ClientDisconnected:
            pass
        except (PermissionDenied, Team.DoesNotExist):
            await self.close(4403)
        except (Refused, InvalidTeam) as refusal:
            await self._show("problem", problem=str(refusal))
        except Exception:
            logger.exception("A playground turn failed")
            await self.close(1011)
        else:
            run = playground.run
            await self._show("finished", owner=run.spec.agent(run.conversation.agent), values=run.values)

    async def _show_progress(self) -> None:
        for number, step in list(self._running.items()):
            if step.has_ended:
                await self._show("step_ended", step=self._running.pop(number), number=number)
        notes = self._playground.tools.notes
        while notes:
            await self._show("note", note=notes.pop(0))

    async def _show_output(self, output: Output) -> None:
        match output:
            case Step():
                self._steps += 1
                if not output.has_ended:
                    self._running[self._steps] = output
                await self._show("step", step=output, number=self._steps)
            case ModelInput():
                await self._show("input", input=output)
            case Delta() | Discard():
                self._draft = self._draft + output.text if isinstance(output, Delta) else ""
                await self._show("draft", draft=self._draft)
            case Entry():
                event = Event(**vars(output))
                self._draft = "" if output.kind == Kind.AGENT else self._draft
                await self._show("event", event=event, frame=customer_frame(event))

    async def _show(self, change: str, **context: Any) -> None:
        with translation.override(self.language):
            html = render_to_string("admin/studio/_playground_change.html", context | {"change": change})
        await self.send(html)
