"""Dates and times of day as seconds."""

import re
from datetime import UTC, datetime

DAY = 86_400.0
WEEK = 7 * DAY
YEAR = 365.2425 * DAY

#: "date" is for forms that cannot be misread. The last two also take 01/02/2024.
KINDS = ("time", "date", "day-first", "month-first")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?|(\d\d?)\.(\d\d)\.(\d\d)")
_PART = r"(\d{1,4}|[a-z]{3,9})"
_DATE = re.compile(rf"{_PART}[-/. ]{_PART}(?:[-/. ]|, )(\d{{1,4}})(?:,? (.+))?")


def seconds_in(text: str, kind: str) -> float | None:
    """Seconds since midnight for a "time", and since 1970 (UTC) for a date; or else None."""
    try:
        return _clock(text.lower()) if kind == "time" else _date(text, kind)
    except (ValueError, OverflowError):
        return None


def _clock(text: str) -> float:
    match = _CLOCK.fullmatch(text)
    if not match:
        raise ValueError(text)
    parts = match.group(1, 2, 3) if match[1] else match.group(5, 6, 7)
    hours, minutes, seconds = (float(part or 0) for part in parts)
    if hours > (12 if match[4] else 24) or minutes >= 60 or seconds >= 61:
        raise ValueError(text)
    if match[4]:
        hours = hours % 12 + 12 * (match[4] == "pm")
    return 3600 * hours + 60 * minutes + seconds


def _date(text: str, kind: str) -> float:
    if len(text) >= 10 and text[4] == text[7] == "-":
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    match = _DATE.fullmatch(text.lower())
    if not match:
        raise ValueError(text)
    first, second, third, clock = match.groups()
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or (kind == "month-first" and second.isdigit()):
        month, day, year = first, second, third
    elif second.isalpha() or kind == "day-first":
        day, month, year = first, second, third
    else:
        raise ValueError(text)
    midnight = datetime(_year(year), _month(month), int(day), tzinfo=UTC)
    return midnight.timestamp() + (_clock(clock) if clock else 0)


def _year(text: str) -> int:
    return datetime.strptime(text, "%y").year if len(text) != 4 else int(text)


def _month(text: str) -> int:
    return int(text) if text.isdigit() else _MONTHS.index(text[:3]) + 1
