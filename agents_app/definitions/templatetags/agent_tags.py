import json
from collections.abc import Iterable
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from agents_app.spec.context import as_text
from agents_app.wording import labelled, listed, with_full_stop

from ..endpoints import model_status
from ..links import edit_url
from ..models import Consultation, Handoff, Team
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
register.filter(labelled)
register.filter(with_full_stop)


@register.filter
def edge_links(edges: Iterable[Handoff | Consultation]) -> str:
    """The agents that these lead to, each as a link to its edge's form."""
    links = (format_html('<a href="{}">{}</a>', edit_url(edge), edge.target) for edge in edges)
    return mark_safe(listed(links))


@register.filter
def pretty_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2)
