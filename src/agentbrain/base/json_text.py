"""Editing a JSON document as text, so everything that is not edited keeps its bytes.

Removing what was added gives back the text as it was.
"""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

JsonPath = Sequence[str | int]

_SPACE = re.compile(r"[ \t\r\n\ufeff]*")
_DECODER = json.JSONDecoder()


class _Child(NamedTuple):
    key: str | int
    start: int
    """Where the member's name begins, or the item itself."""
    value_start: int
    end: int


class JsonText:
    def __init__(self, text: str) -> None:
        """Raises ValueError unless the text is a JSON object."""
        self.text = text
        if not isinstance(self.get(()), dict):
            raise ValueError("it is not a JSON object")
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r"\n([ \t]+)\S", text)
        self._step = indented[1] if indented else "  "

    def get(self, path: JsonPath) -> Any:
        """The value at a path, or None if there is none."""
        value = json.loads(self.text.removeprefix("\ufeff"))
        for key in path:
            if isinstance(key, int):
                value = value[key] if isinstance(value, list) and key < len(value) else None
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value

    def source(self, path: JsonPath) -> str:
        """The value at a path as it is written."""
        start, end = self._span(path)
        return self.text[start:end]

    def replace_source(self, path: JsonPath, source: str) -> None:
        start, end = self._span(path)
        self.text = self.text[:start] + source + self.text[end:]

    def set(self, path: Sequence[str], value: Any) -> None:
        """Set a member, creating the objects above it."""
        *parent, key = path
        if parent and self.get(parent) is None:
            self.set(parent, {key: value})
        elif key in self._expect(parent, dict):
            self.replace_source(path, self._dump(value, self._indent_at(self._span(path)[0])))
        else:
            self._add(parent, json.dumps(key, ensure_ascii=False) + ": ", value)

    def append(self, path: Sequence[str], value: Any) -> None:
        """Add an item to a list, creating the list."""
        if self.get(path) is None:
            self.set(path, [value])
        else:
            self._expect(path, list)
            self._add(path, "", value)

    def remove(self, path: JsonPath) -> None:
        *parent, key = path
        opening = self._span(parent)[0]
        children = self._children(opening)
        index = max(index for index, child in enumerate(children) if child.key == key)
        if index > 0:
            start, end = children[index - 1].end, children[index].end
        elif len(children) > 1:
            start, end = children[0].start, children[1].start
        else:
            closing_line = self._newline + self._indent_at(opening)
            start, end = opening + 1, children[0].end
            end += len(closing_line) if self.text.startswith(closing_line, end) else 0
        self.text = self.text[:start] + self.text[end:]

    def _expect(self, path: JsonPath, kind: type) -> Any:
        value = self.get(path)
        if not isinstance(value, kind):
            raise ValueError(f"{'.'.join(map(str, path))} is not {'a list' if kind is list else 'an object'}")
        return value

    def _add(self, parent: JsonPath, name: str, value: Any) -> None:
        opening = self._span(parent)[0]
        outer = self._indent_at(opening)
        if not (children := self._children(opening)):
            at, inner = opening + 1, outer + self._step
            addition = self._newline + inner + name + self._dump(value, inner) + self._newline + outer
        elif "\n" in self.text[opening : children[0].start]:
            at, inner = children[-1].end, self._indent_at(children[0].start)
            addition = "," + self._newline + inner + name + self._dump(value, inner)
        else:
            at, addition = children[-1].end, ", " + name + json.dumps(value, ensure_ascii=False)
        self.text = self.text[:at] + addition + self.text[at:]

    def _dump(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + indent)

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _span(self, path: JsonPath) -> tuple[int, int]:
        start = self._skip_space(0)
        for key in path:
            # As in `json.loads`, the last of two members with one name counts.
            start = {child.key: child.value_start for child in self._children(start)}[key]
        return start, _DECODER.raw_decode(self.text, start)[1]

    def _children(self, opening: int) -> list[_Child]:
        children: list[_Child] = []
        at = self._skip_space(opening + 1)
        while self.text[at] not in "]}":
            start, key = at, len(children)
            if self.text[opening] == "{":
                key, at = _DECODER.raw_decode(self.text, at)
                at = self._skip_space(self._skip_space(at) + 1)
            end = _DECODER.raw_decode(self.text, at)[1]
            children.append(_Child(key, start, at, end))
            at = self._skip_space(end)
            at = self._skip_space(at + 1) if self.text[at] == "," else at
        return children

    def _skip_space(self, position: int) -> int:
        match = _SPACE.match(self.text, position)
        return match.end() if match else position
