from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents_app.guardrails.masking import digits_of
from agents_app.guardrails.personal_data import find, reach

KINDS = ("iban", "phone", "email")
VALUES = [
    ("iban", "DE89370400440532013000"),
    ("iban", "de89 3704 0044 0532 0130 00"),
    ("iban", "DE 89 3704 0044 0532 0130 00"),
    ("iban", "ＧＢ８２ＷＥＳＴ１２３４５６９８７６５４３２"),
    ("iban", "FR14-2004-1010-0505-0001-3M02-606"),
    ("iban", "NO93\u00a08601\u200b1117\n947"),
    ("phone", "13800138000"),
    ("phone", "138 0013 8000"),
    ("phone", "１３８－００１３－８０００"),
    ("phone", "+86 138 0013 8000"),
    ("phone", "(+86) 13800138000"),
    ("phone", "008613800138000"),
    ("phone", "010-62345678"),
    ("phone", "（0755）8234 5678"),
    ("phone", "400-820-8820"),
    ("phone", "(415) 555-2671"),
    ("phone", "1-415-555-2671 ext. 12"),
    ("phone", "+44 (0)20 7946 0958"),
    ("phone", "0044 20 7946 0958"),
    ("phone", "020 7946 0958"),
    ("phone", "01.84.17.61.18"),
    ("phone", "030/12345678"),
    ("phone", "090-1234-5678"),
    ("email", "Ann.O'Neil+shop@mail.example.co.uk"),
    ("email", "ａｎｎ＠ｅｘａｍｐｌｅ．ｃｏｍ"),
    ("email", "13800138000@example.com"),
    ("email", "josé@example.com"),
    ("email", f"{'a' * 64}@{'b' * 63}.example"),
]


def found(text, kinds=KINDS, spared=()):
    return [(kind, text[start:end]) for start, end, kind in find(kinds, text, spared)]


@pytest.mark.parametrize(("kind", "value"), VALUES)
def test_a_value_is_found_whole_whatever_stands_around_it(kind, value):
    for frame in ("{}", "İ ﬁ\u200b… it is {}.", "就是{}请查一下", "({})", "{} and more"):
        assert found(frame.format(value)) == [(kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        "DE89370400440532013001",
        "DE893704004405320130001",
        "order NO9386011117947",
        "订单号：13800138000",
        "Order #415-555-2671",
        "SF13800138000 ORD-13800138000",
        "313021098954 4155552671 00004587345",
        "112-1234567-1234567",
        "9400 1118 9922 0197 4284 90",
        "0201 2345 6789",
        "call me on 2026-01-02",
        "02.01.2026 10:30, 02-01-26 1030",
        "my phone is 12999.00",
        "+1 299.00, ¥13800138000, 1.299.000,00 €",
        "02134-1234, 100080, 060-0001, 01310-100",
        "192.168.100.200",
        "2 @ 9.99, @ann, logo@2x.png",
    ],
)
def test_other_numbers_pass(text):
    assert found(text) == []


@pytest.mark.parametrize(
    "label", ["Call me at ", "Tel.", "phone number:\n", "电话：", "手机号是", '"phone": "']
)
def test_a_label_makes_a_phone_of_plain_digits(label):
    assert found(f"{label}62345678") == [("phone", "62345678")]


def test_a_phone_ends_before_the_next_number():
    assert found("13800138000 13900139000 24 hours") == [("phone", "13800138000"), ("phone", "13900139000")]


def test_only_the_kinds_asked_for_are_found():
    assert found("ann@example.com 13800138000", ["phone"]) == [("phone", "13800138000")]
    assert found("ann@example.com", []) == []
    assert reach([]) == 0


def test_a_known_number_is_spared_but_never_an_address():
    text = "138 0013 8000, ann@example.com"
    assert found(text, spared={digits_of("A-13800138000")}) == [("email", "ann@example.com")]


@pytest.mark.parametrize(("kind", "value"), VALUES)
def test_no_part_of_a_value_shows_while_it_streams(kind, value):
    text = f"It is {value}, {'and so on ' * 20}"
    whole = find([kind], text)
    for length in range(whole[0][0] + reach([kind]) + 1, len(text)):
        assert find([kind], text[:length]) == whole


@given(
    st.lists(st.sampled_from([value for _, value in VALUES]) | st.text("019 +-().@a²٣İ\u200b电", max_size=9))
)
def test_spans_are_sorted_and_apart(pieces):
    text = "".join(pieces)
    spans = find(KINDS, text)
    assert all(0 <= start < end <= len(text) for start, end, _ in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))
