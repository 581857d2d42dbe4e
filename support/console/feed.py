"""What one open console shows, and so which HTML it is owed."""

import time
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import QueryDict
from django.urls import resolve
from django.utils import timezone

from agents_app.runtime.values import Kind
from support.conversations.markup import draft_html
from support.conversations.notices import TYPING_SECONDS
from support.conversations.screen import Screen as Following
from support.desk.models import CONNECTED_FOR
from support.desk.presence import note_presence

from .screens import SCREENS, screen_at
from .screens.frame import FRAME_PANES, THREAD_EVENTS, Screen, lines_of
from .viewing import note_leaving, note_viewing


class Feed:
    screen: Screen | None = None

    def __init__(self, page: str) -> None:
        self._page = page
        self._drawn: dict[str, str] = {}
        self._thread_seq: int | None = None
        self._typists: dict[str, float] = {}
        """Until when, by name. The customer's is blank."""
        self.following = Following(0)
        """The reply that is streaming, pieced together as the customer's socket does it."""
        self.is_visible = False

    def read(self, user: User) -> str:
        """Look at the database again. Return the panes that differ, and the thread's new lines."""
        path, _, query = self._page.partition("?")
        match = resolve(path)
        if match.namespace != "console" or match.url_name not in SCREENS:
            raise PermissionDenied
        self.screen = screen = screen_at(match, QueryDict(query), user)
        self._note_attention(screen, user)
        panes = {pane: screen.render(pane) for pane in (*FRAME_PANES, *screen.panes)}
        return self._changed(panes) + self._thread(screen)

    def activity(self) -> str:
        """The streaming reply, and who is typing. It makes no query."""
        if self.screen is None or (conversation := self.screen.conversation) is None:
            return ""
        following = self.following
        typists = [
            name or conversation.customer for name, until in self._typists.items() if until > time.monotonic()
        ]
        draft = draft_html(following.draft_text) if conversation.turn_due and following.draft_text else ""
        html = self.screen.render(
            "activity", draft=draft, draft_author=following.draft_author, typists=typists
        )
        return self._changed({"activity": html})

    def note_typing(self, notice: dict[str, Any]) -> None:
        screen = self.screen
        if screen and notice["user"] != screen.context["user"].pk:
            self._typists[notice["name"]] = time.monotonic() + TYPING_SECONDS

    def leave(self) -> None:
        if self.screen and self.screen.conversation:
            note_leaving(self.screen.conversation.pk, self.screen.context["user"])

    def _note_attention(self, screen: Screen, user: User) -> None:
        presence = screen.context["presence"]
        if presence is None or presence.seen_at < timezone.now() - CONNECTED_FOR / 3:
            note_presence(user)
        if screen.conversation and self.is_visible:
            note_viewing(screen.conversation, user)

    def _changed(self, panes: dict[str, str]) -> str:
        changed = [html for name, html in panes.items() if html != self._drawn.get(name)]
        self._drawn |= panes
        return "".join(changed)

    def _thread(self, screen: Screen) -> str:
        """Lines are added where they can be, which keeps the reader's place and selection."""
        if (conversation := screen.conversation) is None or conversation.last_seq == self._thread_seq:
            return ""
        drawn, self._thread_seq = self._thread_seq, conversation.last_seq
        if drawn is not None and 0 < conversation.last_seq - drawn < THREAD_EVENTS:
            events = list(lines_of(conversation, drawn, conversation.last_seq))
            for message in (event for event in events if event.is_message):
                self._typists.pop(message.author, None)
            if all(event.kind != Kind.REVISION for event in events):
                return screen.render("new_lines", events=events)
        return screen.render("thread")
