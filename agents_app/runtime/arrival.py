"""The one guardrail that runs before a message is stored, and so before any turn."""

from collections.abc import Collection

from agents_app.spec.team import TeamSpec

from .values import Entry, Kind

MET_UNMASKED = "met_unmasked"
"""The key under which a masked message names the guardrail and routing rules that its own words met."""


def masked_on_arrival(spec: TeamSpec, text: str, seq: int, spared: Collection[str]) -> list[Entry]:
    """A customer's message as the team's masking rules let it be stored, then a line for each that did."""
    stored, lines = text, []
    for rule in spec.rules:
        if (rule.stage, rule.action) == ("input", "mask") and (
            masked := rule.masked(stored, spared)
        ) != stored:
            stored, data = masked, {"rule": rule.name, "stage": "input", "action": "mask", "message": seq}
            lines.append(Entry(Kind.GUARDRAIL, data=data))
    if not lines:
        return [Entry(Kind.CUSTOMER, text)]
    # Or masking a word would switch off every other rule about it.
    rules = [rule for rule in spec.all_rules if rule.stage == "input" and rule.action != "mask"]
    met = {
        "rules": [rule.name for rule in rules if rule.reads_words and rule.find(text, spared) is not None],
        "routes": [route.name for route in spec.routes if route.has_words_in(text)],
    }
    return [Entry(Kind.CUSTOMER, stored, data={MET_UNMASKED: met}), *lines]


def met_before_masking(message: Entry, which: str) -> list[str]:
    return list(message.data.get(MET_UNMASKED, {}).get(which, ()))
