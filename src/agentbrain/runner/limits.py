"""Telling a usage limit, and when it resets, from an agent's prose."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from agentbrain.base import clock

_OWN = r"you(?:['’]ve| have) (?:hit|reached|exhausted|exceeded) your [\w -]{0,30}(?:limit|quota)"
_LIMIT = (
    rf"{_OWN}|(?:usage|rate|session|weekly|daily|hour)[ _-]?limit[ _](?:has been |was )?(?:reached|exceeded|hit)"
    r"|quota (?:exceeded|exhausted)|insufficient_quota|resource[ _]exhausted|rate_?limit_?error|too many requests"
    r"|(?:error|status|code|http)\W{1,3}429\b|out of (?:usage|credits)"
)
_LABEL = r"(?:[\w.]*error\W+|[\w.-]+:\s+|\d+\W+|(?:claude|ai|code|codex|gemini|api|sorry|your?|litellm)\W+)"
_IN_ERROR = re.compile(_LIMIT, re.I)
_AS_A_LINE = re.compile(rf"\W*{_LABEL}{{0,5}}(?:{_LIMIT}|exceeded retry limit.*429)", re.I)
_UNMISTAKABLE = re.compile(rf"\W*(?:error\W+)?(?:{_OWN}|claude (?:ai )?usage limit reached|litellm\.RateLimit)", re.I)

_UNITS = {"d": clock.DAY, "h": 60 * clock.MINUTE, "m": clock.MINUTE, "s": clock.SECOND}
_AMOUNT = r"(\d{1,6}(?:\.\d+)?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?)(?![a-z])"
_AFTER = re.compile(rf"(?:again|resets?|retry) (?:in|after) ((?:{_AMOUNT}(?:,| |and)*)+)", re.I)
_AT = re.compile(
    r"(?:again|resets?)(?: at| on)? "
    r"(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?:(?P<year>\d{4}),? )?"
    r"(?:at )?)?(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap])m(?: \((?P<zone>[\w/+-]+)\))?",
    re.I,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def is_limit(error: str) -> bool:
    """For what is known to be an error."""
    return bool(_IN_ERROR.search(error))


def announces_limit(line: str, *, has_failed: bool) -> bool:
    """For a line that may be the agent's own talk, in which a limit is mentioned but does not open the line."""
    return bool((_AS_A_LINE if has_failed else _UNMISTAKABLE).match(line[:300]))


def reset_time(error: str, now: int) -> int:
    """0 if it does not say. A time with no zone is local."""
    if epoch := re.search(r"limit reached\|(\d{10})\b", error):
        return int(epoch[1]) * clock.SECOND
    if after := _AFTER.search(error):
        amounts = re.findall(_AMOUNT, after[1].lower())
        return min(now + round(sum(float(number) * _UNITS[unit[0]] for number, unit in amounts)), clock.FOREVER)
    with suppress(ValueError, KeyError, OSError):
        if at := _AT.search(error):
            return round(_next(at, now).timestamp()) * clock.SECOND
    return 0


def _next(at: re.Match[str], now: int) -> datetime:
    today = datetime.fromtimestamp(now / clock.SECOND, ZoneInfo(at["zone"]) if at["zone"] else None)
    hour = int(at["hour"]) % 12 + 12 * (at["half"].lower() == "p")
    moment = today.replace(hour=hour, minute=int(at["minute"] or 0), second=0, microsecond=0)
    if not at["month"]:
        return moment + timedelta(days=moment < today)
    month = _MONTHS.index(at["month"].lower()) + 1
    return moment.replace(year=int(at["year"] or today.year + (month < today.month)), month=month, day=int(at["day"]))
