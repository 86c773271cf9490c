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
# "pass the id" and "passed to" are about something else.
_GOOD = (
    r"(?:pass(?:es|ed|ing)?(?! (?:the|a|an|to|into|through|it|its|their|this|that|as)\b)"
    r"|green|succeed(?:s|ed)?|successful(?:ly)?|clean(?:ly)?(?= *(?:$|now|and|again|[(]))|ok(?= *$))"
)
_LINK = (
    r"(?:are|is|were|was|now|all|still|again|have|has|been|do|does|ran|runs?|completed?s?|went|both|fully|\d+|and \w+)"
)
_PLACE = r"(?: (?:in|for|under|on|of) \S+| \([^)]*\)| -\S+)"
_PASS = re.compile(rf"(?<![\w/.-])(?:{_SUBJECT})\b`?{_PLACE}*:?(?: [-–—])?(?: {_LINK})* (?:\d+/\d+ )?{_GOOD}\b")
_PASS_FIRST = re.compile(rf"\b(?:pass(?:es|ed|ing)|green)(?: (?:all|the|every|full|whole|unit|\d+))* (?:{_SUBJECT})\b")
_NO_FAILURES = re.compile(rf"\b(?:no|0|zero) (?:more )?(?:failing (?:{_SUBJECT})\b|test failures)")
_PRONOUN = re.compile(rf"\b(?:{_SUBJECT})\b.*\b(?:they|it|all|which)(?: {_LINK})* {_GOOD}\b")
_DOUBT = re.compile(
    r"n't\b|\b(?:not|no|never|cannot|should|would|could|might|may|will|must|needs?|until|unless|if|whether|once|when"
    r"|except|some|most|only|make|ensure|todo)\b"
)
_ADMISSION = re.compile(r"\b(?:[1-9]\d* (?:\w+ )?fail|still fail|except|but .*fail|(?:one|two|three) (?:\w+ )?fail)")

_ENDINGS = (
    "py|pyi|js|jsx|mjs|cjs|ts|tsx|vue|svelte|go|rs|java|kt|scala|swift|rb|php|cs|c|h|cc|cpp|hpp|sh|sql|proto"
    "|css|scss|html|md|rst|txt|json|yaml|yml|toml|ini|cfg|xml"
)
_FILE = re.compile(rf"(?<![\w./:@~*{{}}<>$-])((?:\./)?(?:[\w.-]+/)*[\w-][\w.-]*\.(?:{_ENDINGS}))(?![\w/(-]|\.\w)")
_NOT_A_FILE = re.compile(
    r"(?i)(?:node|next|nuxt|vue|react|express|nest|three|d3|chart|angular|ember|alpine|moment|passport|discord)\.js"
    r"|(?:self|this|res|req|response|request|np|pd|os|console|obj|data)\.\w+"
)
_ABSENCE = (
    r"remov|delet|renam|mov(?:e|ing)|drop|replac|instead|no|not|never|without|missing|lack|generat|writes|outputs"
)
_ABSENT = re.compile(rf"(?i)n't\b|\b(?:e\.g|such as|(?:{_ABSENCE})(?:e|es|ed|d|s|ped|ing|al)?\b)")
_WISHED = re.compile(r"(?i)\b(?:add|creat|new|writ|split|extract|put|should|need|please|consider|introduc|into)\w*")


def is_false_pass(claim: str, checks: Sequence[Check]) -> bool:
    """Whether it says that something passes which the checks show failing. A failed lint says nothing of tests."""
    failed = [check.command.lower() for check in checks if not check.ok]
    claimed = set(_passes_claimed(claim, failed))
    return any(_contradicts(command, subject) for command in failed for subject in claimed)


def files_named(text: str, *, is_request: bool = False) -> list[str]:
    """Those that it speaks of as existing. A reviewer's request may well name one that is yet to be written."""
    sentences = [part for part in re.split(r"(?<=[.!?;])\s+|\n", text) if not _ABSENT.search(_FILE.sub("", part))]
    kept = [part for part in sentences if not (is_request and _WISHED.search(_FILE.sub("", part)))]
    names = (name.removeprefix("./") for part in kept for name in _FILE.findall(part))
    return list(dict.fromkeys(name for name in names if not (_NOT_A_FILE.fullmatch(name) or name.startswith(".."))))


def _passes_claimed(claim: str, commands: Sequence[str]) -> Iterator[str]:
    text = " ".join(claim.lower().replace("’", "'").split())
    for command in commands:
        text = re.sub(rf"(?<![\w/.-]){re.escape(command)}(?![\w/-])", _kind_of(command) or "checks", text)
    for sentence in () if _ADMISSION.search(text) else re.split(r"(?<=[.!?]) ", text):
        found = [*_NO_FAILURES.finditer(sentence), *([] if _DOUBT.search(sentence) else _PRONOUN.finditer(sentence))]
        for clause in re.split(r"[;,]| but | so ", sentence.rstrip(".! ✅✓")):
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
