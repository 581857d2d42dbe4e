"""The one guardrail that runs before a message is stored, and so before any turn."""

from collections.abc import Collection

from agents_app.spec.team import TeamSpec

from .values import Entry, Kind


def masked_on_arrival(spec: TeamSpec, text: str, seq: int, spared: Collection[str]) -> list[Entry]:
    """A customer's message as the team's masking rules let it be stored, then a line for each that did."""
    lines = []
    for rule in spec.rules:
        if (rule.stage, rule.action) == ("input", "mask") and (masked := rule.masked(text, spared)) != text:
            text = masked
            lines.append(
                Entry(
                    Kind.GUARDRAIL,
                    data={"rule": rule.name, "stage": "input", "action": "mask", "message": seq},
                )
            )
    return [Entry(Kind.CUSTOMER, text), *lines]
