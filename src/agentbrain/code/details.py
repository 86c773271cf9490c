"""What `detail="full"` adds to a file's definitions: purposes, dependencies, calls and error paths."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from agentbrain.code.definition import Definition
from agentbrain.code.parsing import Parsed

_MAX_PURPOSE = 80
_COMMENT = re.compile(r"//[/!]?|/\*+!?|\*+(?![\w(])/?|#(?![\[!]|\s*(?:if|el|endif|define|include|undef|pragma|region))")
_SKIPPED_ABOVE = ("#[", "@", "template")
_NOT_A_PURPOSE = re.compile(r"(?i)copyright|licen[sc]e|spdx|eslint|noqa|coding[:=]|frozen_string|nodoc|^@|^\{@|^go:")
_THROWN = re.compile(r"(?:new\s+)?\\?([A-Za-z_][\w.:\\]*)")


class Call(NamedTuple):
    name: str
    line: int
    receiver: str | None
    """The word before the dot; empty if an expression stands there; None for a bare call."""
    caller: Definition | None


class Details(NamedTuple):
    purpose: str
    imports: list[str]
    calls: list[Call]


def add_details(parsed: Parsed, definitions: Sequence[Definition]) -> Details:
    """Fills in each definition's purpose, calls and raises, and returns what belongs to the file."""
    captures, owner_at = parsed.details(), _Owners(definitions)
    lines = parsed.source.decode(errors="replace").split("\n")
    purpose = _opening_comment(lines)
    add_comments(lines, definitions)
    for node in captures["doc"]:
        sentence = _first_sentence(parsed.text(node).lstrip("rRuUbB").strip("\"'"))
        if owner := owner_at(node.start_byte):
            owner.purpose = sentence
        else:
            purpose = sentence
    thrown = []
    for node in captures["raise"]:
        if (owner := owner_at(node.start_byte)) and (name := _THROWN.match(parsed.text(node))):
            owner.raises.append(name[1].removesuffix(".new"))
            thrown.append(range(node.start_byte, node.start_byte + name.end()))
    in_throw = {position for span in thrown for position in span}
    calls = []
    for node in {node.start_byte: node for node in captures["call"]}.values():
        before = parsed.source[max(0, node.start_byte - 80) : node.start_byte].decode(errors="replace")
        call = Call(parsed.text(node), node.start_point.row + 1, _receiver(before), owner_at(node.start_byte))
        calls.append(call)
        if call.caller and node.start_byte >= call.caller.signature_end and node.start_byte not in in_throw:
            call.caller.calls.append(call.name)
    imports = (" ".join(parsed.text(node).removeprefix("import ").split()).strip("\"'<>") for node in captures["import"])
    return Details(purpose, list(dict.fromkeys(imports)), calls)


def add_comments(lines: Sequence[str], definitions: Sequence[Definition]) -> None:
    """Take each function's and type's purpose from the comment above it."""
    for definition in definitions:
        if definition.kind == "member":
            continue
        end = definition.first_line - 1
        while end > 0 and lines[end - 1].lstrip().startswith(_SKIPPED_ABOVE):
            end -= 1
        start = end
        while start > 0 and _COMMENT.match(lines[start - 1].lstrip()):
            start -= 1
        definition.purpose = _first_sentence(_uncomment(lines[start : min(end, start + 8)]))


class _Owners:
    """The innermost definition at a position."""

    def __init__(self, definitions: Sequence[Definition]) -> None:
        self._definitions = [definition for definition in definitions if definition.is_listed]
        self._starts = [definition.span[0] for definition in self._definitions]

    def __call__(self, position: int) -> Definition | None:
        index = bisect_right(self._starts, position)
        found = self._definitions[index - 1] if index else None
        while found and found.span[1] <= position:
            found = found.parent
        return found


def _receiver(before: str) -> str | None:
    before = before.rstrip()
    for dot in ("?.", "?->", ".", "->", "::"):
        if before.endswith(dot):
            return re.split(r"\W", before.removesuffix(dot))[-1]
    return None


def _opening_comment(lines: Sequence[str]) -> str:
    """A comment at the top that stands apart from what follows."""
    start = int(lines[0].startswith(("#!", "<?php")))
    end = next((at for at in range(start, len(lines)) if not _COMMENT.match(lines[at].lstrip())), start)
    block = _uncomment(lines[start:end])
    return "" if lines[end:][:1] != [""] or _NOT_A_PURPOSE.search(block) else _first_sentence(block)


def _uncomment(lines: Sequence[str]) -> str:
    return "\n".join(_COMMENT.sub("", line.strip(), count=1).removesuffix("*/").strip() for line in lines)


def _first_sentence(text: str) -> str:
    text = re.sub(r"</?(?:summary|p|i|b|code|tt)>|\{@\w+ #?([^}]*)\}", r"\1", text[:600]).strip(" \n-=*")
    sentence = " ".join(re.split(r"(?<!e\.g)(?<!i\.e)\.(?:\s|$)|\n\s*(?:\n|@)", text, maxsplit=1)[0].split())
    if _NOT_A_PURPOSE.search(sentence[:12]) or not re.search(r"\w", sentence):
        return ""
    return sentence if len(sentence) <= _MAX_PURPOSE else sentence[:_MAX_PURPOSE].rpartition(" ")[0] + "…"
