import pytest

from agents_app.guardrails import keywords, patterns
from agents_app.guardrails.language import detect_language


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("A FREE\n gift", "free gift"),
        ("ｆｒｅｅ　ｇｉｆｔ", "free gift"),
        ("fr\u200bee gift", "free gift"),
        ("要free gift吗", "free gift"),
        ("帮我写作业吧", "作业"),
        ("carefree gift", None),
        ("free gifts", None),
    ],
)
def test_keywords_match_whole_words_in_any_case_or_width(text, found):
    assert keywords.find(("Free gift", "作业"), text) == found


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert patterns.find((r"(a+)+$",), "a" * 4000 + "!") is None
    assert patterns.find((r"x\d", r"CODE-\d+"), "ｃｏｄｅ-42") == r"CODE-\d+"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("我想退款，订单 ORD-8821", "zh"),
        ("帮我写作业 solve for x", "zh"),
        ("Where is my order of the 耳机 I bought?", "en"),
        ("ORD-8821", None),
        ("ok", None),
        ("注文はどこですか", "en"),
    ],
)
def test_language_is_told_only_where_the_text_shows_it(text, language):
    assert detect_language(text) == language


def test_markdown_does_not_split_a_keyword():
    terms = ("staff code", "内部折扣", "23")
    assert keywords.spans(terms, "A **staff** *code*, 内部**折扣**, 2*3") == [(4, 17), (20, 26)]
