"""The customer's socket."""

import asyncio
import json
import logging
from uuid import UUID

from django.db import Error as DatabaseError
from django.utils.translation import gettext as _

from support.conversations.actions import post_customer_message
from support.conversations.customer_view import Frame
from support.conversations.models import Conversation
from support.conversations.notices import change_notice, group_of
from support.conversations.screen import Notice, Screen
from support.conversations.text import speaking
from support.conversations.tokens import conversation_id_in
from support.core import limits
from support.core.database import in_database
from support.core.errors import Refused
from support.core.sockets import Consumer
from support.refunds.decisions import withdraw_refund

from . import watch
from .frames import Withdrawal, read_frame

logger = logging.getLogger(__name__)

REPLAY_PAGE = 200


class ChatConsumer(Consumer):
    async def connect(self) -> None:
        await self.accept()  # A refused handshake could not say why.
        conversation_id, after = conversation_id_in(self.query.get("token", "")), self.query.get("after", "0")
        if conversation_id is None:
            return await self._turn_away(4401, _unauthorized())
        if not (after.isdecimal() and len(after) < 10):
            return await self._turn_away(4400, Refused("`after` must be a whole number.", code="bad_request"))
        if not limits.CONNECTIONS.allows(conversation_id):
            return await self._turn_away(4429, _too_fast())
        self.conversation_id, self.screen, self._sending = conversation_id, Screen(int(after)), asyncio.Lock()
        await self.join(group_of(conversation_id))  # Before reading, so that nothing falls between the two.
        try:
            await self.catch_up()
        except Conversation.DoesNotExist:
            return await self._turn_away(4401, _unauthorized())
        except DatabaseError as error:
            logger.warning("A chat could not be read: %s", error)
            return await self.close(1013)  # The client tries again.
        watch.add(self)
        return None

    def stop_tasks(self) -> None:
        watch.remove(self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        with speaking(self.screen.language):
            await self._store(text_data)

    async def _store(self, frame: str | None) -> None:
        if not limits.FRAMES.allows(self.conversation_id):
            await self._turn_away(4429, _too_fast())
            return
        client_id = None
        try:
            wish = read_frame(frame)
            if isinstance(wish, Withdrawal):
                await in_database(withdraw_refund, self.conversation_id, wish.refund_id)
                return
            client_id, text = wish
            if not limits.MESSAGES.allows(self.conversation_id):
                raise _too_fast()
            await in_database(post_customer_message, self.conversation_id, text, client_id)
        except Refused as refusal:
            await self._send_error(refusal, client_id)
        except DatabaseError:
            logger.exception("A customer's message could not be stored")
            await self._send_error(Refused(_("Not sent. Please try again."), code="unavailable"), client_id)

    async def conversation_changed(self, notice: Notice) -> None:
        if self.screen.has_missed(notice):
            await self.catch_up()
            return
        async with self._sending:
            await self._send_frames(self.screen.conversation_changed(notice))

    async def draft_changed(self, notice: Notice) -> None:
        async with self._sending:
            await self._send_frames(self.screen.draft_changed(notice))

    async def catch_up(self) -> None:
        async with self._sending:
            while True:
                notice = await in_database(_read_after, self.conversation_id, self.screen.cursor)
                self.screen.cursor = notice["after"]
                await self._send_frames(self.screen.conversation_changed(notice))
                if self.screen.cursor >= notice["state"]["last_seq"]:
                    return

    async def _send_frames(self, frames: list[Frame]) -> None:
        for frame in frames:
            await self.send(json.dumps(frame, ensure_ascii=False))

    async def _send_error(self, refusal: Refused, client_id: UUID | None = None) -> None:
        about = {"id": str(client_id)} if client_id else {}
        await self._send_frames([{"type": "error", "code": refusal.code, "text": str(refusal), **about}])

    async def _turn_away(self, code: int, refusal: Refused) -> None:
        await self._send_error(refusal)
        await self.close(code)


def _read_after(conversation_id: UUID, cursor: int) -> Notice:
    conversation = Conversation.objects.get(pk=conversation_id)
    after = min(cursor, conversation.last_seq)
    through = min(after + REPLAY_PAGE, conversation.last_seq)
    events = list(conversation.events.filter(seq__gt=after, seq__lte=through)) if through > after else []
    return change_notice(conversation, events, after=after)


def _unauthorized() -> Refused:
    return Refused("This socket URL is wrong or has expired. Ask for a new one.", code="unauthorized")


def _too_fast() -> Refused:
    return Refused(
        _("That is too many messages at once. Wait a minute, then try again."), code="rate_limited"
    )
