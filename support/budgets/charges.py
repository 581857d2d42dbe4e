from collections.abc import Iterable, Mapping

from agents_app.runtime.values import Endpoint, Step

ASSUMED_TOKENS = 4000
"""Of input, for a call that reported no usage. Counting nothing would leave its provider without a cap."""


def charge_for(steps: Iterable[Step], endpoints: Mapping[str, Endpoint]) -> tuple[int, float]:
    """The tokens and the cost that budgets count for a turn."""
    # Not by the mapping's keys, which have the rehearsal model only as the default.
    prices = {endpoint.name: endpoint.input_price for endpoint in endpoints.values()}
    tokens, cost = 0, 0.0
    for step in steps:
        if used := step.input_tokens + step.output_tokens:
            tokens, cost = tokens + used, cost + step.cost
        elif step.kind == "model" and (step.ok or not step.has_ended):  # One that is cut off is billed too.
            tokens += ASSUMED_TOKENS
            cost += float(ASSUMED_TOKENS * prices[step.detail] / 10**6)
    return tokens, cost
