"""Telling a usage limit from an agent's prose."""

import re

_OWN = (
    r"you(?:['’]ve| have) (?:hit|reached|exhausted|exceeded) your "
    r"(?!(?:\w+ ){0,2}(?:context|turns?|size|length|disk)\b)[\w -]{0,30}(?:limit|quota)"
)
_LIMIT = (
    rf"{_OWN}|(?:usage|rate|session|weekly|daily|hour)[ _-]?limit[ _](?:has been |was )?(?:reached|exceeded|hit)"
    r"|(?<!disk )quota (?:exceeded|exhausted)|insufficient_quota|resource[ _]exhausted|rate_?limit_?error"
    r"|too many requests|(?:error|status|code|http)\W{1,3}429\b|out of (?:usage|credits)"
)
_LABEL = r"(?:[\w.]*error\W+|[\w.-]+:\s+|\d+\W+|(?:claude|ai|code|codex|gemini|api|sorry|your?|litellm)\W+)"
_IN_ERROR = re.compile(_LIMIT, re.I)
_AS_A_LINE = re.compile(rf"\W*{_LABEL}{{0,5}}(?:{_LIMIT}|exceeded retry limit.*429)", re.I)
# An agent that quotes or lists such words is talking about them.
_UNMISTAKABLE = re.compile(
    rf"[^\w\"'`“‘>*#-]*(?:error\W+)?(?:{_OWN}|claude (?:ai )?usage limit reached|litellm\.RateLimit)", re.I
)


def is_limit(error: str) -> bool:
    """For what is known to be an error."""
    return bool(_IN_ERROR.search(error))


def announces_limit(line: str, *, has_failed: bool) -> bool:
    """For a line that may be the agent's own talk, in which a limit is mentioned but does not open the line."""
    return bool((_AS_A_LINE if has_failed else _UNMISTAKABLE).match(line[:300]))
