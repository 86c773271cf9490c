"""Reading a shell command line well enough to tell which programs it runs, and with what."""

import os
import re
import shlex
from itertools import dropwhile

_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-? *(?:\\|(["']))?([\w.-]++)(?(1)\1)""")
_REDIRECTION = re.compile(r"(?<!\S)\d?>&\d")
_ASSIGNMENT = re.compile(r"\w+=.*", re.DOTALL)
_COMMENT = re.compile(r"""('[^']*'|"(?:\\.|[^"\\])*+"|\\.)|(?<!\S)#[^\n]*""", re.DOTALL)
_WRAPPERS = frozenset(
    "sudo env time timeout nohup nice exec command xargs if elif then else while until do ! {".split()  # noqa: SIM905
)
_RUNNER = re.compile(r"(?:npx|bunx|uvx|bash|sh|\w+ (?:exec|dlx)|(?:uv|poetry|pipenv) run|python[\d.]* -m) ")
_SHELLS = ("sh", "bash", "zsh")
_MAX_CHARS = 20_000


def simple_commands(line: str, *, after_pipes: bool = True) -> list[list[str]]:
    """The words of each command in a line, from its program on. Quoted text stays one word."""
    line = _REDIRECTION.sub("", _without_here_documents(line)[:_MAX_CHARS].replace("\\\n", " "))
    lexer = shlex.shlex(_COMMENT.sub(r"\1", line), posix=True, punctuation_chars=";&|()\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";&|()\n"):
                # A command that is not wanted is made a comment.
                commands.append([] if after_pipes or word.strip() != "|" else ["#"])
            else:
                commands[-1].append(word)
    except ValueError:
        # The shell will not run a line with an open quote either.
        return []
    return [inner for words in commands for inner in _unwrapped(words)]


def run_by(command: list[str]) -> list[str]:
    """The command that one such as `npx` or `uv run` starts, if this is one."""
    runner = _RUNNER.match(" ".join(command[:2]) + " ")
    rest = list(dropwhile(_is_option, command[len(runner[0].split()) :])) if runner else []
    return [os.path.basename(rest[0]), *rest[1:]] if rest else []


def _without_here_documents(script: str) -> str:
    """Before the script is cut, or the rest of a long document would pass for commands."""
    if "<<" not in script:
        return script
    lines, kept = script.split("\n"), []
    endings: list[str] = []
    last_at = {line.strip(): at for at, line in enumerate(lines)}
    for at, line in enumerate(lines):
        if not endings:
            # With no line to end it, this is a shift or quoted text.
            endings = [found[2] for found in _HERE_DOCUMENT.finditer(line) if last_at.get(found[2], 0) > at]
            kept.append(_HERE_DOCUMENT.sub("", line) if endings else line)
        elif line.strip() == endings[0]:
            del endings[0]
    return "\n".join(kept)


def _unwrapped(words: list[str]) -> list[list[str]]:
    is_wrapped, as_root = False, [words] if words[:1] == ["sudo"] else []
    while words and (words[0] in _WRAPPERS or _ASSIGNMENT.fullmatch(words[0]) or (is_wrapped and _is_option(words[0]))):
        is_wrapped, words = True, words[1:]
    if not words or words[0].startswith("#"):
        return []
    program = os.path.basename(words[0])
    if program in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
        return simple_commands(words[2])
    return [[program, *words[1:]], *as_root]


def _is_option(word: str) -> bool:
    return word.startswith("-") or word[:1].isdigit()
