"""What a worker's or a reviewer's words assert that can be checked. English only, and silent when in doubt."""

import re
from collections.abc import Iterator, Sequence

from agentbrain.tasks.review.records import Check

_SUBJECTS = {
    "tests": r"tests?|specs?|suites?|pytest|unittests?|jest|vitest|rspec|phpunit|e2e",
    "lint": r"lint(?:s|ers?|ing)?|eslint|ruff|flake8|clippy|prettier|format(?:ter|ting)?|fmt",
    "types": r"types|type[- ]?check(?:s|er|ing)?|mypy|tsc|pyright",
    "build": r"builds?|compil(?:es?|ation)",
    "any": r"checks?|ci|everything|all|pipeline",
}
_SUBJECT = "|".join(f"(?P<{name}>{words})" for name, words in _SUBJECTS.items())
# What may follow a verdict. "pass the id", "pass user input" and "pass-through" are about something else.
_THEN = r"(?= *$| [(\d✅✓-]| (?:now|again|locally|too|and|with|without|after|in|on|under|as expected|\w+ly)\b)"
_GOOD = rf"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?|clean(?:ly)?|ok|✅|exit(?:s|ed) 0){_THEN}"
_LINK = (
    r"(?:are|is|were|was|now|currently|all|still|again|have|has|been|do|does|ran|runs?|complete[sd]?|went|both|fully"
    r"|\d+|and \w+)"
)
_PLACE = r"(?: (?:in|for|under|on|of)(?: the \S+)? \S+| \([^)]*\)| -\S+)"
_PASS = re.compile(rf"(?<![\w/.-])(?:{_SUBJECT})\b{_PLACE}*:?(?: [-–—])?(?: {_LINK})* (?:\d+/\d+ )?{_GOOD}")
_PASS_FIRST = re.compile(
    r"(?:(?:^|\b(?:and|it|now) )(?:passing|green)|\bpass(?:es|ed)|\bsuccessfully ran)"
    rf"(?: (?:all|the|every|full|whole|unit|\d+))* (?:{_SUBJECT}){_THEN}"
)
_NO_FAILURES = re.compile(
    rf"\b(?:no|0|zero) (?:more )?(?:failing (?:{_SUBJECT})\b|test failures)|\b\d+ passed, 0 failed"
)
_PRONOUN = re.compile(rf"\b(?:{_SUBJECT})\b.*\b(?:they|it|all|which)(?: {_LINK})* {_GOOD}")
_FLAWLESS = re.compile(r" with (?:no|0|zero) (?:failures|errors|warnings|regressions)")
_DOUBT = re.compile(
    r"n't\b|\b(?:not|no|none|never|cannot|should|would|could|might|may|will|must|needs?|until|unless|if|whether|once"
    r"|when|make|ensure|verify|confirm|get|todo|before|previously|earlier)\b|^check "
    # It speaks of a part of them, which may well pass.
    r"|\b(?:some|most|half|only|new|added)\b(?!.* and )"
)
_ADMISSION = re.compile(
    r"\b(?:(?:[1-9]\d*|one|two|three|is|are|were|still) (?:\w+ )?(?:fail|broken)|but .*fail|except|apart from"
    r"|other than|(\d+)(?:/| of | out of )(?!\1\b)\d+\b(?!/))"
)
_MENDED = re.compile(r"\b(?:fixed|resolved|repaired)\b.*?(?=[;,.]| and | but | except |$)")

_ENDINGS = (
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|java|kt|scala|swift|rb|php|cs|c|h|cc|cpp|hpp|sh|sql|proto"
    "|css|scss|html|md|rst|txt|json|yaml|yml|toml|ini|cfg|xml"
)
_FILE = re.compile(rf"(?<![\w./:@~*{{}}<>$-])((?:\./)?(?:[\w.-]+/)*[\w-][\w.-]*\.(?:{_ENDINGS}))(?![\w/(-]|\.\w)")
# With no folder, such a name may be a library's (Day.js), an attribute (resp.json), a site, or a program's output.
_AMBIGUOUS = re.compile(r"[^/]*\.(?:js|rs|c|h|sh|sql|html|txt|json|yaml|yml|toml|ini|cfg|xml)")
_WORKED_ON = (
    r"(?i)\b(?:added|created|wrote|updated|edited|modified|changed|fixed|refactored)(?: the| a| new| file)* \W?"
)
_LIBRARY = re.compile(r"(?:[A-Z]\w*|node|next|nuxt|vue|react|express|three|d3|chart|moment|passport|highlight)\.js")
_ABSENCE = (
    r"remov|delet|renam|mov(?:e|ing)|drop|replac|instead|no|not|never|without|missing|lack|generat|writes|outputs"
    r"|includ|upstream"
)
_ABSENT = re.compile(rf"(?i)n't\b|\b(?:e\.g|such as|(?:{_ABSENCE})(?:e|es|ed|d|s|ped|ing|al)?\b)")
_WISHED = re.compile(r"(?i)\b(?:add|creat|new|writ|split|extract|put|should|need|please|consider|introduc|into)\w*")


def is_false_pass(claim: str, checks: Sequence[Check]) -> bool:
    """Whether it says that something passes which the checks show failing. A failed lint says nothing of tests."""
    failed = [check.command.lower() for check in checks if not check.ok]
    claimed = set(_passes_claimed(claim, failed))
    return any(_contradicts(command, subject) for command in failed for subject in claimed)


def files_named(text: str, *, is_request: bool = False) -> list[str]:
    """Those that it speaks of as existing. A request or a plan may well name one that is yet to be written."""
    sentences = [part for part in re.split(r"(?<=[.!?;])\s+|\n", text) if not _ABSENT.search(_FILE.sub("", part))]
    kept = [part for part in sentences if not (is_request and _WISHED.search(_FILE.sub("", part)))]
    names = (name.removeprefix("./") for part in kept for name in _FILE.findall(part) if _is_ours(name, part))
    return list(dict.fromkeys(names))


def _is_ours(name: str, sentence: str) -> bool:
    if _AMBIGUOUS.fullmatch(name):
        return not _LIBRARY.fullmatch(name) and bool(re.search(_WORKED_ON + re.escape(name), sentence))
    return not name.startswith("..")


def _passes_claimed(claim: str, commands: Sequence[str]) -> Iterator[str]:
    text = " ".join(claim.lower().replace("’", "'").split())
    for command in commands:
        text = re.sub(rf"(?<![\w/.-]){re.escape(command)}(?![\w/-])", _kind_of(command) or "checks", text)
    text = _FLAWLESS.sub(" successfully", re.sub("[`*]", "", text))
    for sentence in () if _ADMISSION.search(_MENDED.sub("", text)) else re.split(r"[.!?]+(?: |$)", text):
        found = [*_NO_FAILURES.finditer(sentence), *([] if _DOUBT.search(sentence) else _PRONOUN.finditer(sentence))]
        for clause in re.split(r"[;,] ?| but | so ", sentence):
            found += [] if _DOUBT.search(clause) else [*_PASS.finditer(clause), *_PASS_FIRST.finditer(clause)]
        yield from (match.lastgroup or "tests" for match in found)


def _kind_of(command: str) -> str | None:
    words = " ".join(re.findall(r"[a-z0-9]+", command))
    return next(
        (name for name in ("tests", "lint", "types", "build") if re.search(rf"\b(?:{_SUBJECTS[name]})\b", words)), None
    )


def _contradicts(command: str, subject: str) -> bool:
    # A script of no known kind is taken to run the tests.
    return subject in ("any", _kind_of(command) or "tests")
