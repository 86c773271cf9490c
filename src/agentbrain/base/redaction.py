"""Finding secrets in text. Where a pattern has a group named `secret`, only that part is removed."""

import os
import re
from collections.abc import Sequence

from agentbrain.base.checkout import PROJECT_FILE, Checkout
from agentbrain.base.errors import BrainError

REDACTED = "[REDACTED]"

_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}",
    r"gh[pousr]_[A-Za-z0-9]{20,}",
    r"github_pat_\w{20,}",
    r"gl(?:pat|rt|dt|ptt)-[\w.-]{16,}",
    r"sk-(?:ant|proj|live|test|svcacct)-[\w-]{12,}",
    r"sk-(?=[\w-]{0,80}[A-Za-z0-9]{16})[\w-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{10,}",
    r"whsec_[A-Za-z0-9+/=]{16,}",
    r"(?:xox[a-z]|xapp)-[\w-]{10,}",
    r"AIza[\w-]{30,}",
    r"(?:ya29\.|GOCSPX-)[\w.-]{20,}",
    r"(?:npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{30,}",
    r"(?:pypi-|xai-|hvs\.|dckr_pat_)[\w-]{24,}",
    r"SG\.[\w-]{16,}\.[\w-]{16,}",
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
)
_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|[_-]pass|pwd|secret|token|credentials?"
    r"|(?:api|access|account|private|secret|signing|encryption|auth)[_ -]?key(?:[_-]?base)?)"
)
_VALUE = r"[^\s\"'`,;]"
# After a colon or "is", plain words are prose ("token: expired"), so the value must look generated.
_GENERATED = rf"(?={_VALUE}*\d)(?={_VALUE}*[a-z]){_VALUE}{{7,}}|{_VALUE}{{32,}}"

_PATTERNS = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]*-----|\Z)",
        rf"(?<![A-Za-z0-9])(?:{'|'.join(_TOKENS)})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})",
        r"://[^\s:/@]*:(?P<secret>[^\s/]+)@",
        r"(?i)\bauthorization[\"']?\s?[:=]\s?[\"']?(?:basic|bearer|token) (?P<secret>[\w.~+/=-]{8,})",
        r"(?i)\bbearer (?P<secret>(?=[\w.~+/=-]*\d)[\w.~+/=-]{16,})",
        rf"(?i){_SECRET_NAME}[\"']? *(?:=>|:=|[:=]) *([\"'])(?P<secret>[^\n]{{4,200}}?)\1",
        rf"(?i){_SECRET_NAME}=(?P<secret>(?![$<{{=]|true\b|false\b|none\b|null\b){_VALUE}{{4,}})",
        rf"(?i){_SECRET_NAME}[\"']?(?: *[:=] *| is )[\"'`]?(?P<secret>{_GENERATED})",
        rf"(?i)--[a-z-]{{0,20}}{_SECRET_NAME} +[\"']?(?P<secret>{_GENERATED})",
    )
)


def redact(text: str, extra: Sequence[re.Pattern[str]] = ()) -> str:
    for pattern in (*_PATTERNS, *extra):
        text = pattern.sub(_blank, text)
    return text


def project_patterns(checkout: Checkout) -> list[re.Pattern[str]]:
    """A project's own `redactPatterns`. A broken one stops the write, which might hold its secret."""
    patterns = checkout.project_file().get("redactPatterns", [])
    try:
        if not isinstance(patterns, list):
            raise TypeError("it is not a list")
        # The file's patterns are JavaScript's, where a named group has no P.
        return [re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern)) for pattern in patterns]
    except (re.error, TypeError) as error:
        path = os.path.join(checkout.main, PROJECT_FILE)
        raise BrainError(f"Nothing was stored: fix redactPatterns in {path} ({error}).") from error


def _blank(match: re.Match[str]) -> str:
    if not match.group():
        return ""
    start, end = match.span("secret") if match.groupdict().get("secret") else match.span()
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]
