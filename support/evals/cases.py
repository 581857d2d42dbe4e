"""Check and store cases."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext
from pydantic import ValidationError

from agents_app.definitions.models import Team
from agents_app.guardrails.masking import mask
from agents_app.spec.validation import explain
from support.core.errors import Refused

from .script import Script

MAX_CASES = 5000


def parse_script(data: Mapping[str, Any]) -> Script:
    try:
        return Script.model_validate(data).masked()
    except ValidationError as error:
        raise Refused(mask("\n".join(map(str, explain(error, data))))) from None


def check_room(team: Team, more: int) -> None:
    if more and team.cases.count() + more > MAX_CASES:
        raise Refused(
            gettext("A team may have %(limit)s cases at most. Delete some first.")
            % {"limit": f"{MAX_CASES:,}"}
        )
