import json
from typing import Any

from django import template

from agents_app.spec.context import as_text

from ..endpoints import model_status
from ..models import Team
from ..rewording import reworded
from ..specs import has_unpublished_changes

register = template.Library()


@register.inclusion_tag("_model_notice.html")
def model_notice(for_staff: bool = False) -> dict[str, Any]:
    """Say so when no language model is connected. A real shop's customers are not told."""
    return {"status": model_status(), "for_staff": for_staff}


@register.inclusion_tag("admin/definitions/_team_bar.html", takes_context=True)
def team_bar(context: Any, team: Team) -> dict[str, Any]:
    """The links to a team's pages, and whether customers talk to what they show."""
    here = context["request"].resolver_match.url_name
    return {
        "team": team,
        "unpublished": has_unpublished_changes(team),
        "here": here,
        "perms": context["perms"],
    }


register.filter("in_words", as_text)
register.filter(reworded)


@register.filter
def pretty_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2)
