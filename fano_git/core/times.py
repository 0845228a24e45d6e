"""Times are stored in one spelling: UTC to the second, as `2027-01-02T10:15:00Z`."""

import re
from datetime import UTC, datetime

from fano_git.core.errors import FanoError

_DAY_OR_MONTH_FIRST = re.compile(r"\s*(\d\d?)[/.-](\d\d?)[/.-]\d\d")
# dateutil reads "GMT+2" as POSIX does, two hours behind. JavaScript adds the zone's name.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*)?")
_HYPHENATED_CLOCK = re.compile(r"T(\d\d)-(\d\d)-(\d\d)")


def now() -> str:
    return _spell(datetime.now(UTC))


def parse_time(value: object) -> str:
    """Read a date, or seconds or milliseconds since 1970. A time with no zone is taken as UTC."""
    text = _HYPHENATED_CLOCK.sub(r"T\1:\2:\3", str(value).strip())
    if (parts := _DAY_OR_MONTH_FIRST.match(text)) and int(parts[1]) != int(parts[2]) <= 12 >= int(parts[1]):
        raise FanoError(f"the date {text} could have its day or its month first. Write it as YYYY-MM-DD.")
    try:
        if re.fullmatch(r"\d{9,13}(\.\d*)?", text):
            seconds = float(text)
            return _spell(datetime.fromtimestamp(seconds / 1000 if seconds > 1e11 else seconds, UTC))
        return _spell(_parse_date(text))
    except (ValueError, ArithmeticError, OSError):
        raise FanoError(f"{text[:40]!r} is not a date. Write it as YYYY-MM-DD.") from None


def optional_time(value: object) -> str | None:
    """For exports, where a missing or doubtful time is no reason to lose a conversation."""
    try:
        return parse_time(value) if value else None
    except FanoError:
        return None


def _parse_date(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        spelt = _NAMED_OFFSET.sub(r"\1", text[:80])
        # Left to itself, dateutil knows a name such as "CST" only on machines in that zone.
        moment = parser.parse(spelt, default=datetime(1, 1, 1), tzinfos=lambda _name, offset: offset)
        if moment.year == 1:
            raise
        return moment


def _spell(moment: datetime) -> str:
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return moment.isoformat(timespec="seconds") + "Z"
