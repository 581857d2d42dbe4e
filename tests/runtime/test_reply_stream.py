from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from agents_app.runtime import reply_stream
from agents_app.runtime.reply_stream import ReplyStream, reply_text
from agents_app.spec.team import RuleSpec
from tests.helpers.engine import rule

SECRET = RuleSpec(**rule("output", "top secret"))
FRAGMENTS = st.sampled_from(
    [
        *("4111 1111 1111 1111", "4111111111111111", "11010519491231002X", "12", "+", "x", "-", ".", ","),
        *("卡号", "Hello", " ", "\n", "\ud83d\ude00", "<think>hm</think>", "top", "secret", "\u200b" * 12),
    ]
)


def stream(text, size, rules=()):
    gate = ReplyStream(rules, ())
    with patch.object(reply_stream, "PACE_SECONDS", 0):
        return "".join(gate.add(text[start : start + size]) for start in range(0, len(text), size))


@settings(max_examples=300)
@given(st.lists(FRAGMENTS, max_size=10).map("".join), st.integers(1, 7))
def test_a7_however_a_reply_is_split_only_a_start_of_its_masked_form_is_released(text, size):
    assert reply_text(text, ()).startswith(stream(text, size))


@given(st.sampled_from([" ", "\n\n", " " * 30, " " + "\u200b" * 30, "** **" + "`" * 9]), st.integers(1, 7))
def test_no_part_of_a_forbidden_phrase_is_released(gap, size):
    released = stream(
        f"Here is what I know about it. TOP{gap}secret plans follow, at length.", size, [SECRET]
    )
    assert released.startswith("Here is what")
    assert "T" not in released


def test_a_word_that_only_starts_like_a_keyword_streams_on():
    assert "top secretary is" in stream("Our top secretary is out of the office today.", 1, [SECRET])


def test_a_pattern_needs_the_whole_reply():
    assert stream("A long and harmless reply.", 3, [RuleSpec(**rule("output", "a.*z", kind="pattern"))]) == ""
