"""The customer's socket."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from agents_app.definitions.prepared import prepared
from support.conversations.actions import post_customer_message
from support.conversations.customer_view import Frame
from support.conversations.markup import draft_html
from support.conversations.models import Conversation, Owner
from support.conversations.notices import TYPING_SECONDS, announce_typing, change_notice, group_of
from support.conversations.screen import Notice, Screen
from support.conversations.text import speaking
from support.conversations.tokens import conversation_id_in
from support.conversations.wishes import mark_seen
from support.core import limits
from support.core.database import in_database
from support.core.errors import Refused
from support.core.log_context import note_in_logs
from support.core.sockets import Consumer
from support.photos.actions import post_with_photos

from . import watch
from .frames import Message, Signal, Wish, read_frame
from .origins import is_foreign_page, is_listed
from .waiting import contact_frame, queue_frames

logger = logging.getLogger(__name__)

REPLAY_PAGE = 200
TYPING_GAP_SECONDS = 2


class ChatConsumer(Consumer):
    queue_frame: Frame | None = None
    _owner_shown: tuple[str, int] | None = None
    _next_typing = 0.0

    async def connect(self) -> None:
        await self.accept()  # A refused handshake could not say why.
        query = self.query
        conversation_id, after = conversation_id_in(query.get("token", "")), query.get("after", "0")
        if conversation_id is None:
            return await self._turn_away(4401, _unauthorized())
        note_in_logs(conversation_id=conversation_id)
        if not (after.isdecimal() and len(after) < 10):
            return await self._turn_away(4400, Refused("`after` must be a whole number.", code="bad_request"))
        if not limits.CONNECTIONS.allows(conversation_id):
            return await self._turn_away(4429, _too_fast())
        self.conversation_id, self.screen, self._sending = conversation_id, Screen(int(after)), asyncio.Lock()
        self._extras = query.get("with", "").split(",")
        await self.join(group_of(conversation_id))  # Before reading, so that nothing falls between the two.
        try:
            if is_foreign_page(self.scope) and not await in_database(is_listed, self.scope):
                return await self._turn_away(4403, _unlisted())
            await self._replay()
        except DatabaseError as error:
            logger.warning("A chat could not be read: %s", error)
            return await self.close(1013)  # The client tries again.
        if not self.is_closing:
            watch.add(self)
        return None

    def stop_tasks(self) -> None:
        watch.remove(self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            sent: Message | Wish | Signal | Refused = read_frame(text_data)
        except Refused as refusal:
            sent = refusal
        is_free = isinstance(sent, Signal) and limits.SIGNALS.allows(self.conversation_id)
        if not (is_free or limits.FRAMES.allows(self.conversation_id)):
            await self._turn_away(4429, _too_fast(self.screen.language))
        elif isinstance(sent, Message):
            await self._post(sent)
        elif isinstance(sent, Wish):
            await self._act(limits.WISHES, sent.action, *sent.arguments, about=sent.type)
        elif isinstance(sent, Signal):
            await self._heed(sent)
        else:
            await self._send_error(sent)

    async def _post(self, message: Message) -> None:
        client_id, text, photo_ids = message
        action = post_with_photos if photo_ids else post_customer_message
        await self._act(limits.MESSAGES, action, text, client_id, photo_ids, id=str(client_id))

    async def _act(
        self, limit: limits.RateLimit, action: Callable[..., Any], *arguments: Any, **subject: str
    ) -> None:
        """`subject` tells the client which of its frames an error is about."""
        try:
            if not limit.allows(self.conversation_id):
                raise _too_fast(self.screen.language)
            await in_database(_spoken, self.screen.language, action, self.conversation_id, *arguments)
        except Refused as refusal:
            await self._send_error(refusal, **subject)
        except Conversation.DoesNotExist:
            await self._turn_away(4401, _unauthorized())
        except DatabaseError:
            logger.exception("A customer's message could not be stored")
            with speaking(self.screen.language):
                failure = Refused(_("Not sent. Please try again."), code="unavailable")
            await self._send_error(failure, **subject)

    async def _heed(self, signal: Signal) -> None:
        if signal.type == "ping":
            await self._send_frames([{"type": "pong"}])
        elif signal.type == "seen":
            await self._note_seen(signal.seq)
        elif (now := time.monotonic()) >= self._next_typing:
            self._next_typing = now + TYPING_GAP_SECONDS
            announce_typing(self.conversation_id, "customer")

    async def _note_seen(self, seq: int) -> None:
        if settings.DEFAULT_FROM_EMAIL:
            with _dispensable():
                await in_database(mark_seen, self.conversation_id, min(seq, self.screen.cursor))

    async def someone_typing(self, notice: Notice) -> None:
        if notice["role"] == "operator":
            await self._send_frames([{"type": "typing", "role": "operator", "seconds": TYPING_SECONDS}])

    async def conversation_changed(self, notice: Notice) -> None:
        if self.screen.has_missed(notice):
            await self.catch_up()
            return
        async with self._sending:
            await self._show(notice)

    async def draft_changed(self, notice: Notice) -> None:
        async with self._sending:
            frames = self.screen.draft_changed(notice)
            if "html" in self._extras and frames and frames[-1]["type"] == "delta":
                frames[-1]["html"] = draft_html(self.screen.draft_text)
            await self._send_frames(frames)

    async def catch_up(self) -> None:
        try:
            await self._replay()
        except DatabaseError as error:
            logger.warning("A chat could not be read, and will be tried again: %s", error)

    async def _replay(self) -> None:
        async with self._sending:
            while not self.is_closing:
                try:
                    notice = await in_database(_read_after, self.conversation_id, self.screen.cursor)
                except Conversation.DoesNotExist:  # It has been erased.
                    await self._turn_away(4401, _unauthorized())
                    return
                self.screen.cursor = notice["after"]
                await self._show(notice)
                if self.screen.cursor >= notice["state"]["last_seq"]:
                    return

    async def _show(self, notice: Notice) -> None:
        await self._send_frames(self.screen.conversation_changed(notice))
        if notice.get("is_worth_mailing") and "receipts" not in self._extras:
            await self._note_seen(notice["through"])
        if "queue" in self._extras:
            with _dispensable():
                await self._show_people(has_events=notice["through"] > notice["after"])

    async def _show_people(self, *, has_events: bool) -> None:
        """When the owner changes, and after a change with no event, which is how an address is left."""
        # The epoch tells one operator from the next.
        owner = self.screen.owner, self.screen.epoch
        if has_events and owner == self._owner_shown:
            return
        self._owner_shown, self.queue_frame = owner, None
        if self.screen.owner != Owner.AGENT:
            await self._send_frames([await in_database(contact_frame, self.conversation_id)])
        if self.follows_queue:
            frames = await in_database(queue_frames, [self.conversation_id])
            await self.show_queue(frames.get(self.conversation_id))

    @property
    def follows_queue(self) -> bool:
        return "queue" in self._extras and self.screen.owner == Owner.QUEUE

    async def show_queue(self, frame: Frame | None) -> None:
        if frame and frame != self.queue_frame and self.follows_queue:
            self.queue_frame = frame
            await self._send_frames([frame])

    async def _send_frames(self, frames: list[Frame]) -> None:
        for frame in frames:
            await self.send(json.dumps(frame, ensure_ascii=False))

    async def _send_error(self, refusal: Refused, **subject: str) -> None:
        await self._send_frames([{"type": "error", "code": refusal.code, "text": str(refusal), **subject}])

    async def _turn_away(self, code: int, refusal: Refused) -> None:
        await self._send_error(refusal)
        await self.close(code)


@contextmanager
def _dispensable() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        logger.warning("A chat goes on without a receipt or its place in the queue: %s", error)


def _spoken(language: str, action: Callable[..., Any], *arguments: Any) -> None:
    """A database thread does not inherit the active language."""
    with speaking(language):
        action(*arguments)


@prepared
def _conversation(pk: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.filter(pk=pk)


def _read_after(conversation_id: UUID, cursor: int) -> Notice:
    if not (found := _conversation(conversation_id)):
        raise Conversation.DoesNotExist
    [conversation] = found
    after = min(cursor, conversation.last_seq)
    through = min(after + REPLAY_PAGE, conversation.last_seq)
    events = list(conversation.events.filter(seq__gt=after, seq__lte=through)) if through > after else []
    return change_notice(conversation, events, after=after)


def _unauthorized() -> Refused:
    return Refused("This socket URL is wrong or has expired. Ask for a new one.", code="unauthorized")


def _unlisted() -> Refused:
    return Refused("This page's site is not an allowed origin in Chat settings.", code="forbidden_origin")


def _too_fast(language: str = "en") -> Refused:
    with speaking(language):
        text = _("That is too many messages at once. Wait a minute, then try again.")
    return Refused(text, code="rate_limited")
