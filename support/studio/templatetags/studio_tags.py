from django import template

from agents_app.definitions.models import Team

from ..models import Publication

register = template.Library()


@register.simple_tag
def latest_publication(team: Team) -> Publication | None:
    """Of those since the live release went live."""
    return team.publications.filter(baseline=team.live_release_id).select_related("asked_by").last()
