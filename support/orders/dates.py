"""Read a column of dates as people write them. A time without an offset is in UTC."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo
from functools import lru_cache

from dateutil import parser
from django.utils.translation import gettext, gettext_noop

from support.core.errors import Refused
from support.core.sheets import Cell
from support.core.table import Table

from .conventions import Readings, settle, shared_conventions

LONGEST_DATE = 60
YEARS = range(1970, 3000)  # Outside lie typing slips, and the zero dates of spreadsheets and databases.
_FIX = gettext_noop("Write it as in 2024-03-25 or 2024-03-25 14:30+01:00.")
_CLOCK = re.compile(
    r"""(?:,?\s+(?:at\s)?|T|(?<=日))
    (?P<hour>\d\d?) (?P<rest>:\d\d(?::\d\d(?:[.,]\d+)?)?) \s* (?P<half>[ap]m)?
    \s* (?:Z|UTC|GMT)? (?:(?P<sign>[+-]) (?P<hours>\d\d?) :? (?P<minutes>[0-5]\d)?)?$""",
    re.VERBOSE | re.IGNORECASE,
)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?|(\d{4})(\d\d)(\d\d)")
_IN_ANY_ORDER = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
_ORDERS = ("dmy", "mdy", "ymd")
_UNLIKE_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 20, tzinfo=UTC))


def read_moments(table: Table, column: str, *, required: bool) -> list[datetime | None]:
    conventions = shared_conventions(_readings(_split(cell)[0]) for cell in table.cells(column))

    def parse(cell: Cell) -> datetime | None:
        if cell == "":
            if required:
                raise Refused(gettext("is empty. Fill it in."))
            return None
        day, clock = _split(cell)
        if not (readings := _readings(day)):
            if day.replace(".", "", 1).isdecimal():
                raise Refused(
                    gettext("is a number, not a date. Format the cell as a date. %(fix)s")
                    % {"fix": gettext(_FIX)}
                )
            raise Refused(gettext("is not a date that can be read. %(fix)s") % {"fix": gettext(_FIX)})
        return datetime.combine(settle(readings, conventions, _FIX), _time(clock))

    return table.read(column, parse)


def _split(cell: Cell) -> tuple[str, re.Match[str] | None]:
    """Part the day from the clock: a file has few different days, so each is parsed once."""
    if len(text := str(cell)) > LONGEST_DATE:
        return "", None
    clock = _CLOCK.search(text)
    return text[: clock.start()] if clock else text, clock


def _time(clock: re.Match[str] | None) -> time:
    if not clock:
        return time(tzinfo=UTC)
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    offset = f"{clock['sign']}{clock['hours']:0>2}:{clock['minutes'] or '00'}" if clock["sign"] else "Z"
    try:
        return time.fromisoformat(f"{hour:02}{clock['rest']}").replace(tzinfo=_zone(offset))
    except ValueError:
        raise Refused(gettext("has an impossible time. %(fix)s") % {"fix": gettext(_FIX)}) from None


@lru_cache
def _zone(offset: str) -> tzinfo | None:
    return time.fromisoformat(f"00:00{offset}").tzinfo


@lru_cache(maxsize=8192)
def _readings(day: str) -> Readings[date]:
    if match := _YEAR_FIRST.fullmatch(day):
        spellings = dict.fromkeys(_ORDERS, tuple(filter(None, match.groups())))
    elif match := _IN_ANY_ORDER.fullmatch(day):
        first, mark, second, third = match.groups()
        year = third if len(third) == 4 else f"20{third}"
        spellings = {"dmy": (year, second, first), "mdy": (year, first, second)}
        if len(first) == len(third) and mark != ".":
            spellings["ymd"] = (f"20{first}", second, third)
    else:
        spellings = dict.fromkeys(_ORDERS, parts) if (parts := _with_month_name(day)) else {}
    readings = {}
    for order, numbers in spellings.items():
        with suppress(ValueError):
            if (reading := date(*map(int, numbers))).year in YEARS:
                readings[order] = reading
    return readings


def _with_month_name(day: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W\d]+", day)
    if ":" in day or not any(map(parser.parserinfo().month, words)):
        return ()
    try:
        # dateutil fills in whatever is missing from its default, so two defaults must give one answer.
        found = {parser.parse(day, default=default) for default in _UNLIKE_DEFAULTS}
    except (ValueError, OverflowError):
        return ()
    moment = found.pop()
    return () if found or moment.time() != time() else (str(moment.year), str(moment.month), str(moment.day))
