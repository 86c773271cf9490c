"""What may be kept of a command and its output: neither what it writes to a file nor what it prints of one."""

import re

from agentbrain.base.escapes import without_escapes
from agentbrain.sessions.own_words import READ_CHARS

_ERROR_CHARS = 6000
_ERROR_LINE_CHARS = 1000

_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+(?:"|\Z)|'[^']*+(?:'|\Z))"""
_WRITTEN = {
    ("echo", "printf"): (
        rf"""\b(echo|printf) (?:(?:{_QUOTED}|[^;&|>"'\n])*+(?=>[^&]|\| *(?:sudo )?tee )|(?:"[^"]*|'[^']*)\Z)"""
    ),
    ("<<<",): rf"""(<<<) *(?:{_QUOTED}|[^\s"';&|>])++ *""",
    ("write",): rf"""( -[ce]| --eval) +(?=["'].*?write){_QUOTED} *""",
    ("sed ", "perl "): rf"""\b((?:sed|perl)(?: -\w+)*? -\w*i\S*) (?: *(?:-\w+|{_QUOTED}))++ *""",
}
_ANY_CUE = re.compile("|".join(cue for cues in _WRITTEN for cue in cues))
_PROGRAM = re.compile(r"""(?:^|[;&(\n`]|\|\||(\|)|\b(?:do|then|sudo|xargs|-exec) | -l?c ["']) *(?:\S*/)?([\w.-]+)""")
_PRINTERS = {
    *("cat", "bat", "tac", "zcat", "nl", "head", "tail", "less", "more", "sed", "awk", "cut", "sort", "jq", "yq"),
    *("grep", "egrep", "rg", "diff", "strings", "xxd", "od", "base64", "Get-Content"),
}
_GIT_PRINTS = re.compile(r"\bgit (?:-\S+ (?:[^-\s]\S* )?)*?(?:show|diff|grep|blame|cat-file|log)\b")
_SHELLS = ("bash", "sh", "zsh")
_ERROR = re.compile(r"(?i)error\b|exception\b|\b(?:fail(?:ed|ure|s)?|fatal|panic|denied|cannot|not found|no such)\b")
_CONTENT = re.compile(r"[-+>|]|\d+[:\t]|(?:raise|throw|except|catch|return|class|def|import|from|if)\b|.*[{;]$")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----")


def command_line(command: str) -> str:
    """Later lines are a script, or the contents of a file."""
    command = command.strip()[:READ_CHARS].replace("\\\n", " ")
    for cues, pattern in _WRITTEN.items() if _ANY_CUE.search(command) else ():
        if any(map(command.__contains__, cues)):
            command = re.sub(pattern, r"\1 … ", command, flags=re.S)
    first, _, rest = command.partition("\n")
    return f"{first} …" if rest else first


def error_line(command: str, output: str) -> str:
    """The last line that tells of an error. Of other output, only a lone line is safe to take for one."""
    output = output[-_ERROR_CHARS:]
    if _PRIVATE_KEY.search(output):
        return ""
    lines = [line for line in map(str.strip, without_escapes(output).splitlines()) if line][::-1]
    if speakers := _speakers_among_files(command[:READ_CHARS]):
        told = (line for line in lines if (named := re.match(r"(?:/\S*/)?([\w.-]+): ", line)) and named[1] in speakers)
    else:
        told = (line for line in lines if len(lines) == 1 or (_ERROR.search(line) and not _CONTENT.match(line)))
    return next((line for line in told if len(line) <= _ERROR_LINE_CHARS and "Agent Brain" not in line), "")


def _speakers_among_files(command: str) -> set[str]:
    """If a command prints files, the names under which its programs complain. After a pipe, a printer only filters."""
    programs = _PROGRAM.findall(command)
    if _GIT_PRINTS.search(command):
        return {"fatal", *_SHELLS, *(name for _, name in programs)}
    prints = any(name in _PRINTERS and not pipe for pipe, name in programs)
    return {*_SHELLS, *(name for _, name in programs)} if prints else set()
