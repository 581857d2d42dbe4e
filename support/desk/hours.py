"""When people are at the desk, by the shop's own clock."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from babel.dates import format_datetime, get_timezone_name
from django.utils import timezone

from .models import EVERY_DAY, DeskSettings, Holiday, OpeningHours

DAY = timedelta(days=1)
_FORMATS = {"en": "EEEE d MMMM 'at' HH:mm", "zh": "M月d日EEEE HH:mm"}


def next_opening(desk: DeskSettings) -> datetime | None:
    """None while the desk is open. Without opening hours, only holidays close it."""
    now, zone = timezone.now(), ZoneInfo(desk.time_zone)
    yesterday = now.astimezone(zone).date() - DAY  # Its hours may run past midnight.
    hours = list(desk.hours.all()) or [OpeningHours(weekday=EVERY_DAY, opens=time(), closes=time())]
    for day in _working_days(yesterday, list(desk.holidays.filter(last__gte=yesterday))):
        for span in sorted((each for each in hours if each.is_on(day)), key=lambda each: each.opens):
            opens = datetime.combine(day, span.opens, zone)
            closes = datetime.combine(day + DAY * (span.closes <= span.opens), span.closes, zone)
            if closes > now:
                # By way of UTC, so that an hour which the clocks skip becomes one that exists.
                return opens.astimezone(UTC).astimezone(zone) if opens > now else None
    return None


def _working_days(day: date, holidays: list[Holiday]) -> Iterator[date]:
    while day.year < date.max.year:
        if holiday := next((each for each in holidays if each.first <= day <= each.last), None):
            day = min(holiday.last, date.max - DAY)
        else:
            yield day
        day += DAY


def in_words(moment: datetime, language: str) -> dict[str, str]:
    """The `time` and its `zone`, for a customer who may be in another."""
    return {
        "time": format_datetime(moment, _FORMATS[language], locale=language),
        "zone": get_timezone_name(moment, locale=language),
    }
