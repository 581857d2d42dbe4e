from typing import Any

from django import template
from django.contrib.auth.models import User

from ..checklist import open_steps
from ..checks import providers, run_checks
from ..checks.base import Level, age
from ..models import MAY_VIEW

register = template.Library()
register.filter(age)


@register.inclusion_tag("admin/monitoring/_greeting.html")
def greeting(user: User) -> dict[str, Any]:
    """The top of the admin's first page: what is left to set up, and what has gone wrong."""
    steps = open_steps() if user.is_superuser else []
    checks = run_checks(providers.records()) if user.has_perm(MAY_VIEW) else []
    if steps and not steps[0].is_done:  # That step says it already, and more kindly.
        checks = [check for check in checks if check.name != "providers"]
    return {
        "steps": steps,
        "done": sum(step.is_done for step in steps),
        "urgent": [check for check in checks if check.level == Level.BAD],
    }
