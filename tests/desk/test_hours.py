from datetime import date, datetime, time

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from support.conversations import wishes
from support.desk.hours import next_opening
from support.desk.models import EVERY_DAY, MONDAY_TO_FRIDAY, DeskSettings
from tests.helpers.admin import errors_of, submit
from tests.helpers.desk import browser_of
from tests.helpers.provider import call
from tests.helpers.queue import configure, row

WEEKDAYS = [(MONDAY_TO_FRIDAY, 9, 18)]


def open_at(zone, hours, holidays=()):
    desk = configure(time_zone=zone)
    for day, opens, closes in hours:
        desk.hours.create(weekday=day, opens=time(opens), closes=time(closes))
    for first, last in holidays:
        desk.holidays.create(first=date.fromisoformat(first), last=date.fromisoformat(last))
    return desk


@pytest.mark.parametrize(
    ("zone", "hours", "holidays", "now", "opening"),
    [
        ("UTC", [], [], "2027-01-02T03:00Z", None),
        ("Asia/Shanghai", WEEKDAYS, [], "2027-01-04T00:59Z", "2027-01-04T09:00+08:00"),
        ("Asia/Shanghai", WEEKDAYS, [], "2027-01-04T01:00Z", None),
        ("Asia/Shanghai", WEEKDAYS, [], "2027-01-08T10:00Z", "2027-01-11T09:00+08:00"),
        ("America/Los_Angeles", WEEKDAYS, [], "2027-01-09T01:00Z", None),  # Still Friday there.
        ("UTC", [(0, 13, 18), (EVERY_DAY, 9, 12)], [], "2027-01-04T12:30Z", "2027-01-04T13:00+00:00"),
        ("UTC", [(0, 13, 18), (EVERY_DAY, 9, 12)], [], "2027-01-04T10:00Z", None),
        ("UTC", [(6, 22, 6)], [], "2027-01-04T05:00Z", None),
        ("UTC", [(6, 22, 6)], [], "2027-01-04T06:00Z", "2027-01-10T22:00+00:00"),
        ("Europe/Berlin", WEEKDAYS, [], "2027-03-27T12:00Z", "2027-03-29T09:00+02:00"),
        (
            "Europe/Berlin",
            [(6, 2, 9)],
            [],
            "2027-03-27T12:00Z",
            "2027-03-28T03:00+02:00",
        ),  # 02:00 is skipped.
        ("UTC", WEEKDAYS, [("2027-02-05", "2027-02-12")], "2027-02-05T10:00Z", "2027-02-15T09:00+00:00"),
        ("UTC", [], [("2027-01-01", "2027-01-03")], "2027-01-02T10:00Z", "2027-01-04T00:00+00:00"),
        ("UTC", WEEKDAYS, [("2027-01-01", "9999-12-31")], "2027-01-04T10:00Z", None),  # No day can be named.
    ],
)
def test_the_next_opening(db, monkeypatch, zone, hours, holidays, now, opening):
    desk = open_at(zone, hours, holidays)
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromisoformat(now))
    found = next_opening(desk)
    assert (found and found.isoformat(timespec="minutes")) == opening


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("I want a human", "We are closed now, and back on Monday 4 January at 09:00 (China Standard Time)."),
        ("我要找人工客服", "1月4日星期一 09:00（中国标准时间）"),
    ],
)
def test_c4_at_night_the_customer_is_told_when_and_can_go_back(desk, model, monkeypatch, text, told):
    open_at("Asia/Shanghai", WEEKDAYS)
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromisoformat("2027-01-03T15:00Z"))
    chat = desk.chat()
    model.will(call("escalate", reason="They ask for a person."), "At nine.")
    chat.ask(text)
    assert told in chat.said_by("system")[-1]
    chat.post("When do you open?")
    assert (row(chat).owner, len(model.requests)) == ("queue", 1)
    wishes.leave_queue(chat.id)
    chat.until("message", text="At nine.")
    assert "has taken back every earlier request for a person" in model.sent()
    assert (row(chat).owner, row(chat).waiting_since) == ("agent", None)


def test_the_admin_sets_hours_and_refuses_an_unknown_zone(desk):
    root, settings = browser_of(User.objects.create_superuser("root")), configure()
    assert "time_zone" in errors_of(submit(root, settings, time_zone="Mars/Olympus"))
    holiday = {"holidays-TOTAL_FORMS": 1, "holidays-0-first": "2020-01-01", "holidays-0-last": "2099-12-31"}
    saved = submit(root, settings, time_zone="Asia/Shanghai", **holiday)
    assert "Closed until Friday 1 January at 00:00 (China Standard Time)." in saved.text
    assert DeskSettings.current().time_zone == "Asia/Shanghai"
