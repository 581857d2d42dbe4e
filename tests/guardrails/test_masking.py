import pytest
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban

from agents_app.guardrails.masking import changed_json, digits_of, mask, mask_data, without_open_number

VISA = "4111111111111111"
HIDDEN = "[card ••••1111]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (VISA, HIDDEN),
        ("4111 1111 1111 1111", HIDDEN),
        ("4111-1111-1111-1111", HIDDEN),
        ("4111 - 1111 - 1111 - 1111", HIDDEN),
        ("4111\u00a01111\u200b1111\n1111", HIDDEN),
        ("４１１１１１１１１１１１１１１１", HIDDEN),
        (f"我的卡号是{VISA}请退款", f"我的卡号是{HIDDEN}请退款"),
        (f"card{VISA}x", f"card{HIDDEN}x"),
        ("4111 1111 1111 1111 12 27 123", f"{HIDDEN} 12 27 123"),
        (f"order 8821 {VISA}", f"order 8821 {HIDDEN}"),
        (f"{VISA} {VISA}", f"{HIDDEN} {HIDDEN}"),
        (f"+{VISA}", f"+{HIDDEN}"),
        ("4111/1111/1111/1111", HIDDEN),
        ("4111,1111,1111,1111", HIDDEN),
        ("4111\r\n\r\n1111    1111 1111", HIDDEN),
        ("536－90－4399", "[ID ••••]"),
        ("3782 822463 10005", "[card ••••0005]"),
        ("5555555555554444", "[card ••••4444]"),
        ("2223003122003222", "[card ••••3222]"),
        ("6205500000000000004", "[card ••••0004]"),
        ("6759 0000 0000", "[card ••••0000]"),
        ("my card is 570000000002", "my card is [card ••••0002]"),
        ("DE00 4111 1111 1111 1111 00", f"DE00 {HIDDEN} 00"),  # No IBAN has these check digits.
        (f"BE68 5390 0754 7034 {VISA}", f"BE68 5390 0754 7034 {HIDDEN}"),
        ("身份证11010519491231002X。", "身份证[ID ••••]。"),
        ("110105 19491231 002x", "[ID ••••]"),
        ("SSN 536-90-4399.", "SSN [ID ••••]."),
        ("a\0b \ud800 \ud83d\ude00", "a\ufffdb \ufffd 😀"),
    ],
)
def test_sensitive_numbers_are_masked_however_they_are_written(text, expected):
    assert mask(text) == expected
    assert mask(expected) == expected


@pytest.mark.parametrize(
    "text",
    [
        "4111111111111112",  # Fails the checksum.
        "1234567812345670",  # Passes it, but no issuer starts so.
        "41111111111114",  # Passes it, but no Visa card has 14 digits.
        "110105194912310021",  # An ID number with the wrong check digit.
        "ORD-8821, 299.00",
        "9400111899223197428490",
        "SF1234567890123 1Z999AA10123456784",
        "2026-01-02 2026-01-05",
        "+4222222222222",  # A phone number that would pass as an old Visa card.
        "536904399",
        "parcel 570000000002",  # Maestro's range, but nothing says that it is a card.
        "9400 4111 1111 1111 1111 08",  # A USPS number, with its own check digit.
        "waist 28 30 32 34 36 38 40 42 44 46 48",
        "orders 4111, 1111, 1111, 1111",
    ],
)
def test_other_numbers_pass_untouched(text):
    assert mask(text) == text


def test_a_known_number_is_spared_in_any_grouping():
    text = "4111 1111 1111 1111 and 5555555555554444"
    assert mask(text, {digits_of(f"YT9400{VISA}77")}) == "4111 1111 1111 1111 and [card ••••4444]"


def test_data_is_masked_in_keys_strings_and_numbers():
    data = {VISA: [int(VISA), f"is {VISA}"], "amount": 2.5, "gift": None}
    assert mask_data(data) == {HIDDEN: [HIDDEN, f"is {HIDDEN}"], "amount": 2.5, "gift": None}


@given(st.sampled_from([("DE", f"{VISA}00"), ("FR", f"{VISA}3M02606"), ("IT", f"X000{VISA}ABC")]), st.data())
def test_an_iban_that_holds_a_card_number_stays_whole_even_while_it_streams(parts, data):
    country, account = parts
    text = f"Pay {iban.format(country + iban.calc_check_digits(f'{country}00{account}') + account)} today"
    assert mask(text) == text
    so_far = text[: data.draw(st.integers(0, len(text)))]
    assert text.startswith(mask(without_open_number(so_far)))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (r'{"a": "x\n4111\t1111 1111 1111", "b": [1.50]}', r'{"a": "x\n[card ••••1111]", "b": [1.50]}'),
        ('{"a":4111111111111111}', '{"a":"[card ••••1111]"}'),
        (r'{"a": "\u0034111 1111 1111 1111', '{"a": "[card ••••1111]"'),
    ],
)
def test_json_text_is_masked_through_its_escapes_even_when_cut_off(given, expected):
    assert changed_json(given, mask) == expected
