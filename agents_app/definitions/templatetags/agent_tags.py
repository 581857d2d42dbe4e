import json
from typing import Any

from django import template

from ..endpoints import model_status

register = template.Library()


@register.inclusion_tag("_model_notice.html")
def model_notice(for_staff: bool = False) -> dict[str, Any]:
    """Say so when no language model is connected. A real shop's customers are not told."""
    return {"status": model_status(), "for_staff": for_staff}


@register.filter
def pretty_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2)
