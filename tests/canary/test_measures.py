import random
from collections import Counter

import pytest

from support.canary.measures import compare


def tally(rows):
    """Each row is a conversation: whether it was escalated, and its turns' mean time."""
    times = [time for _, time in rows]
    counts = {"conversations": len(rows), "escalated": sum(escalated for escalated, _ in rows)}
    sums = {
        "turn_ms_count": len(rows),
        "turn_ms_sum": sum(times),
        "turn_ms_squares": sum(t * t for t in times),
    }
    return Counter(counts | sums | {"guarded": counts["escalated"]})


def compared(canary, live):
    return {each.measure.name: each for each in compare({"canary": tally(canary), "live": tally(live)})}


def sample(dice, size, escalated=0.2, time=2000):
    return [(dice.random() < escalated, dice.expovariate(1 / time)) for _ in range(size)]


def test_a_real_difference_is_found_and_chance_is_seldom_taken_for_one():
    dice = random.Random(1)
    found = compared(sample(dice, 400, escalated=0.35, time=1200), sample(dice, 3600))
    assert {name: each.finding for name, each in found.items()} == {
        **{"escalated": "worse", "guarded": "higher", "turn_ms": "better", "failed": "unclear"},
        **{"rating": "too_few", "cost": "too_few"},
    }
    twins = [compared(sample(dice, 100), sample(dice, 900)) for _ in range(200)]
    for name in ("escalated", "turn_ms"):
        assert sum(pair[name].finding != "unclear" for pair in twins) <= 10


def test_intervals_match_the_textbook_and_wait_for_enough_conversations():
    found = compared([(True, 1000), (False, 3000)] * 50, [(True, 0.1)] * 9)
    assert found["escalated"].canary.interval == pytest.approx((40.38, 59.62), abs=0.01)
    assert found["turn_ms"].canary.interval == pytest.approx((1803.0, 2197.0), abs=0.1)
    assert {each.finding for each in found.values()} == {"too_few"}
    assert compared([(False, 0.1)] * 30, [(False, 0.1)] * 7000)["turn_ms"].finding == "unclear"
