from django import template

from ..actions import display_name

register = template.Library()
register.filter(display_name)
