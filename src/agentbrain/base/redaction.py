"""Finding secrets in text. Where a pattern has a group named `secret`, only that part is removed."""

import os
import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby

from agentbrain.base.checkout import PROJECT_FILE, Checkout
from agentbrain.base.errors import BrainError

REDACTED = "[REDACTED]"

_PUNCTUATION = ".,;:)]}"
_START = r"(?<![A-Za-z0-9])"
_NAMES = ("pass", "pwd", "secret", "token", "credential", "key", "session", "sig")
_NAME = (
    r"(?P<name>passw(?:or)?d|passphrase|[_-]pass\b|pwd|secret|token|credentials?|session_?id|[?&]sig\b"
    r"|(?:[_-]|api[ _-]?|access ?|account|private ?|secret ?|signing ?|encryption ?)key)(?P<suffix>\w{0,20})"
)
_BARE = r"""[^\s"'`<]"""
# A value is judged by its beginning, or a long run of labels would be read to its end once for each.
_VALUE = rf"""(?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{{1,200}}?)(?P=quote)|(?P<bare>{_BARE}{{1,300}}))"""
_LABELLED = rf"""(?i){_NAME}(?P<joint>\\?["']? *(?:=>|:=|[:=]) *|>| is | +(?=["'])| +(?=\S{{0,300}}\d)){_VALUE}"""

# Each pattern is tried only if the text has one of its cues, as compiling them all would slow a hook.
_PATTERNS = {
    ("private key",): r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]*-----|\Z)",
    ("akia", "asia"): rf"{_START}A[KS]IA[A-Z0-9]{{16}}",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"): rf"{_START}(?:gh[pousr]|github_pat)_\w{{20,}}",
    ("sk-",): rf"{_START}sk-(?:(?:ant|proj|live|test)-[\w-]{{12,}}|(?=[\w-]{{0,80}}[A-Za-z0-9]{{16}})[\w-]{{20,}})",
    ("k_live_", "k_test_", "whsec_"): rf"{_START}(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9+/=]{{10,}}",
    ("xox", "xapp-", "glpat-", "glrt-"): rf"{_START}(?:xox[a-z]|xapp|glpat|glrt)-[\w.-]{{10,}}",
    ("aiza", "ya29.", "gocspx-"): rf"{_START}(?:AIza|ya29\.|GOCSPX-)[\w.-]{{20,}}",
    ("npm_", "hf_", "gsk_", "shpat_", "dop_v1_"): rf"{_START}(?:npm|hf|gsk|shpat|dop_v1)_[A-Za-z0-9]{{30,}}",
    (
        "pypi-",
        "xai-",
        "hvs.",
        "dckr_pat_",
        "sg.",
    ): rf"{_START}(?:pypi-|xai-|hvs\.|dckr_pat_|SG\.)(?=\S{{0,300}}\d)[\w.-]{{24,}}",
    ("eyj",): rf"{_START}eyJ[\w-]{{8,}}\.[\w-]{{8,}}\.[\w-]*",
    (":aa",): r"\d{8,12}:AA[\w-]{30,}",
    ("hooks",): r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,})",
    ("://",): r"://[^\s:/@]*:(?!\d+[/?#])(?P<secret>\S{1,200})@",
    ("authorization",): r"""(?i)authorization["']? ?[:=] ?["']?(?:basic|bearer|token) (?P<secret>[\w.~+/=-]{8,})""",
    ("bearer ",): r"(?i)\bbearer (?P<secret>(?=[\w.~+/=-]*\d)[\w.~+/=-]{16,})",
    ("curl ",): r"""\bcurl .{0,300}?(?<= )(?:-u|--user) ?["']?[^\s:]+:(?P<secret>[^\s"'$]+)""",
    ("mysql", "mariadb"): r"\b(?:mysql\w*|mariadb) .{0,200}?(?<= )-p(?P<secret>[^\s$]{4,})",
    ("sshpass ",): r"""\bsshpass (?:-[^p]\S* )*-p *(?P<secret>"[^"$]+"|'[^']+'|[^\s"'$]\S*)""",
}


def _any_of(cues: Iterable[str]) -> str:
    """Grouped by their first letters, which halves the time of a search."""
    groups = groupby(sorted(cues), lambda cue: cue[0])
    return "|".join(f"{re.escape(first)}(?:{'|'.join(re.escape(cue[1:]) for cue in alike)})" for first, alike in groups)


_ANY_CUE = re.compile(_any_of(chain(*_PATTERNS, _NAMES)))


def redact(text: str, extra: Sequence[re.Pattern[str]] = ()) -> str:
    lowered = text.lower()
    if not extra and not _ANY_CUE.search(lowered):
        return text
    for cues, pattern in _PATTERNS.items():
        if any(map(lowered.__contains__, cues)):
            text = re.sub(pattern, _blank, text)
    if any(map(lowered.__contains__, _NAMES)):
        text = _redact_labelled(text)
    for own in extra:
        text = own.sub(_blank, text)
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
        raise BrainError(f"Nothing can be stored until redactPatterns in {path} is fixed ({error}).") from error


def _blank(match: re.Match[str]) -> str:
    start, end = match.span("secret") if match.groupdict().get("secret") else match.span()
    # A project's pattern may fit the letters of the mark itself.
    if start == end or REDACTED in match.string[max(0, end - len(REDACTED)) : start + len(REDACTED)]:
        return match.group()
    return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


def _redact_labelled(text: str) -> str:
    pattern, position = re.compile(_LABELLED), 0
    while match := pattern.search(text, position):
        start = match.start("quoted" if match["quoted"] else "bare")
        if _is_secret(match, match["quoted"] or match["bare"].rstrip(_PUNCTUATION)):
            whole = re.compile(f"{_BARE}+").match(text, start)
            value = match["quoted"] or (whole[0].rstrip(_PUNCTUATION) if whole else "")
            text = text[:start] + REDACTED + text[start + len(value) :]
        # A value that is no secret may itself hold a label, as in a URL's query.
        position = start
    return text


def _is_secret(match: re.Match[str], value: str) -> bool:
    """A label alone proves little: `credentials: 'include'` and `the password is argon2id hashed` are lessons."""
    name, joint = match["name"].lower(), match["joint"].strip(" \\\"'")
    is_code = not match["quoted"] and re.match(r"[A-Za-z_.]+[(\[]|[a-z_]+(?:\.[A-Za-z_]+)+$", value)
    is_stand_in = value.startswith(("$", "{", "<", "%", "=", "*", REDACTED[:-1])) or value.lower() == name
    if (
        is_code
        or is_stand_in
        or re.match(r"(?i)(?:true|false|none|null|(?:argon2|sha-?|base|pbkdf|md|[hr]s)\d*\w{0,2})\b(?!\S*\d)", value)
    ):
        return False
    is_password = not match["suffix"] and bool(re.search(r"pass|pwd|secret$|api.?key", name))
    mixes_digits = bool(re.search(r"\d", value) and re.search(r"[A-Za-z]", value)) and " " not in value
    if is_password and joint != "is" and (match["quoted"] or joint == ">" or (joint == "=" and _is_setting(match))):
        return len(value) >= 4
    if is_password and joint:
        return mixes_digits and len(value) >= 6
    longest_run = max(map(len, re.split(r"[_.:/-]", value)))
    return (mixes_digits and longest_run >= 10) or (longest_run >= 24 and " " not in value)


def _is_setting(match: re.Match[str]) -> bool:
    """`password=x` or `PASSWORD = x`, as opposed to the assignment `password = x`."""
    return match["joint"] == "=" or match["name"].isupper()
