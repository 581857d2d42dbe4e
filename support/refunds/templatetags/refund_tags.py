from datetime import datetime

from django import template

from ..models import RefundSettings

register = template.Library()


@register.simple_tag
def restored_from() -> datetime | None:
    return RefundSettings.current().restored_from
