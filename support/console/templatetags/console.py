from datetime import datetime
from zlib import crc32

from django import template
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

register = template.Library()

AVATAR_HUES = 6


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>',
        static("switchboard/icons.svg"),
        name,
    )


@register.filter
def avatar(who: object) -> SafeString:
    name = str(who)
    hue = crc32(name.encode()) % AVATAR_HUES
    return format_html('<span class="avatar hue-{}" aria-hidden="true">{}</span>', hue, name[:1].upper())


@register.filter
def waited(since: datetime) -> str:
    """To the minute, so that a live pane changes no oftener."""
    minutes = max(0, int((timezone.now() - since).total_seconds() // 60))
    if minutes < 60:
        return _("%(count)s min") % {"count": minutes or "<1"}
    if minutes < 48 * 60:
        return _("%(count)s h") % {"count": minutes // 60}
    return _("%(count)s d") % {"count": minutes // (24 * 60)}


@register.filter
def moment(at: datetime | None) -> int:
    """For a script to compare."""
    return int(at.timestamp() * 1000) if at else 0
