"""A dry run of a team's draft, which is read again for each message."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Any

from django.utils import translation

from agents_app.definitions.models import Team
from agents_app.definitions.specs import check_team, draft_spec
from agents_app.runtime.context import fitting_updates
from agents_app.runtime.values import Output
from support.conversations.models import Conversation, Customer
from support.conversations.text import check_message
from support.core.database import in_database
from support.turns.dry_run import DryRun
from support.turns.dry_tools import DryTools


class Playground:
    run: DryRun
    """On the draft as it was at the latest message."""

    def __init__(
        self, team_id: int, customer: Customer | None, context: dict[str, Any], staff_language: str
    ) -> None:
        self._staff_language = staff_language
        self._conversation = Conversation(team_id=team_id, customer=customer)
        self._standing, self._given = customer.context if customer else {}, context
        self.tools = DryTools(customer.pk if customer else None, team_id, [])

    async def say(self, text: str) -> AsyncIterator[Output]:
        await in_database(self._prepare, text)
        async with aclosing(self.run.say(text)) as outputs:
            async for output in outputs:
                yield output

    def _prepare(self, text: str) -> None:
        conversation = self._conversation
        with translation.override(self._staff_language):
            check_message(text)
            spec = draft_spec(Team.objects.get(pk=conversation.team_id))
            check_team(spec)
        if not conversation.last_seq:
            conversation.context = fitting_updates(spec, self._standing, "shop") | self._given
        self.run = DryRun(spec, conversation, self.tools)
