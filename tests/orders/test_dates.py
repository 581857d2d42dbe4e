import pytest

from .files import orders_csv


def placed(*texts):
    return orders_csv(*({"placed_at": text} for text in texts))


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2024-03-25", "2024-03-25 00:00"),
        ("20240325", "2024-03-25 00:00"),
        ("2024-03-25T14:30:00.000Z", "2024-03-25 14:30"),
        ("2024-03-25 14:30:00 -0500", "2024-03-25 19:30"),
        ("2024/3/5 9:05 GMT+8", "2024-03-05 01:05"),
        ("2024年3月5日 09:05", "2024-03-05 09:05"),
        ("25.03.24", "2024-03-25 00:00"),
        ("3/25/24 12:05 AM", "2024-03-25 00:05"),
        ("03/03/2024", "2024-03-03 00:00"),
        ("5-Mar-24", "2024-03-05 00:00"),
        ("March 5th, 2024 at 2:30 pm", "2024-03-05 14:30"),
        ("Mon, 25 Mar 2024 14:30:00 +0100", "2024-03-25 13:30"),
    ],
)
def test_spellings(imported, text, utc):
    assert [f"{moment:%Y-%m-%d %H:%M}" for moment in imported(placed(text), "placed_at")] == [utc]


@pytest.mark.parametrize(("witness", "month"), [("25/03/2024", 2), ("03/25/2024", 1)])
def test_the_column_settles_day_and_month(imported, witness, month):
    assert [moment.month for moment in imported(placed("01/02/2024", witness), "placed_at")] == [month, 3]


def test_an_eta_is_the_day_as_written(imported):
    assert [str(eta) for eta in imported(orders_csv({"eta": "2024-04-02 01:00+08:00"}), "eta")] == [
        "2024-04-02"
    ]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["01/02/2024", "2024-03-25"], "could be 2024-01-02 or 2024-02-01"),
        (["01/02/2024", "25/03/2024", "03/25/2024"], "could be 2024-01-02 or 2024-02-01"),
        (["24/03/15"], "could be 2015-03-24 or 2024-03-15"),
        (["March 2024"], "is not a date"),
        (["5 March"], "is not a date"),
        (["2024-02-30"], "is not a date"),
        (["0001-01-01"], "is not a date"),
        (["2024-03-25 14:30 CST"], "is not a date"),
        (["2024-03-25 25:00"], "impossible time"),
        (["45376"], "is a number, not a date"),
    ],
)
def test_doubtful_dates_are_refused(refusal, texts, expected):
    message = refusal(placed(*texts))
    assert f"Row 2: placed_at “{texts[0]}”" in message
    assert expected in message
    assert "Write it as in 2024-03-25" in message
