import pytest

from .files import orders_csv


def totals(*texts, currency="USD"):
    return orders_csv(*({"total": text, "currency": currency} for text in texts))


@pytest.mark.parametrize(
    ("text", "currency", "minor"),
    [
        ("1234.5", "usd", 123450),
        (".50", "USD", 50),
        ("49.9000", "USD", 4990),
        ("$1,234.50", "USD", 123450),
        ("US$ 1,234,567", "USD", 123456700),
        ("12 USD", "USD", 1200),
        ("$12", "CAD", 1200),
        ("1.234,50 €", "EUR", 123450),
        ("1\u202f234,50", "EUR", 123450),
        ("CHF 1’234.50", "CHF", 123450),
        ("kr. 49,90", "DKK", 4990),
        ("₹1,23,456.00", "INR", 12345600),
        ("￥２９９．００", "CNY", 29900),
        ("299元", "CNY", 29900),
        ("¥1,200", "JPY", 1200),
        ("1.234", "KWD", 1234),
    ],
)
def test_spellings(imported, text, currency, minor):
    assert imported(totals(text, currency=currency), "total") == [minor]


def test_the_column_settles_a_lone_separator(imported):
    assert imported(totals("1.234", "49,90"), "total") == [123400, 4990]
    assert imported(totals("1,234", "49.90"), "total") == [123400, 4990]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1.234"], "could be 1.234 or 1234"),
        (["1,000", "12"], "could be 1.000 or 1000"),
        (["1,234", "1.50", "2,50"], "could be 1.234 or 1234"),
        (["1.234", "49.90"], "at most 2 decimal places"),
        (["€12"], "is not an amount in USD"),
        (["12k"], "is not an amount in USD"),
        (["USD.50"], "is not an amount"),
        (["1,23,4"], "is not an amount"),
        (["1.2E+03"], "is not an amount"),
        (["NaN"], "is not an amount"),
        (["-5"], "minus sign"),
        (["(5.00)"], "brackets"),
        (["9" * 20], "far too large"),
    ],
)
def test_doubtful_amounts_are_refused(refusal, texts, expected):
    message = refusal(totals(*texts))
    assert f"Row 2: total “{texts[0]}”" in message
    assert expected in message
