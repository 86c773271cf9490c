"""One of a client's JSON files, edited in memory. Taking our entries out gives back the same bytes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from agentbrain.base.errors import BrainError
from agentbrain.base.files import write_atomically
from agentbrain.base.json_text import JsonPath, JsonText
from agentbrain.clients.contract import Entry
from agentbrain.install.ledger import Ledger
from agentbrain.install.programs import HOOK_PROGRAM

_NEW_FILE = "{}\n"


class ConfigFile:
    def __init__(self, path: str, ledger: Ledger) -> None:
        self.path = path
        self._ledger = ledger
        try:
            self._original = Path(path).read_bytes().decode() if os.path.exists(path) else None
            self.json = JsonText(self._original if self._original and self._original.strip() else _NEW_FILE)
        except (ValueError, RecursionError) as error:
            raise self._invalid(error) from error
        self._unedited = self.json.text
        self._is_ours_alone = False
        self.was_made_by_us = False
        self._as_found: str | None = None

    def hook_commands(self) -> Iterator[tuple[JsonPath, str]]:
        """Every hook's place and command, the last first, so that removing one does not move the next."""
        for event, groups in _as(dict, self.json.get(["hooks"])).items():
            for group_number, group in reversed(list(enumerate(_as(list, groups)))):
                for number, hook in reversed(list(enumerate(_as(list, _as(dict, group).get("hooks"))))):
                    if isinstance(command := _as(dict, hook).get("command"), str):
                        yield ("hooks", event, group_number, "hooks", number), command

    def ours(self, entry: Entry) -> list[JsonPath]:
        """Where this entry is, or an earlier form of it that we wrote."""
        found = self.json.get(entry.path)
        if entry.path[0] == "hooks":
            return [at for at, command in self.hook_commands() if at[:2] == entry.path and HOOK_PROGRAM in command]
        if entry.is_item:
            return [[*entry.path, found.index(entry.value)]] if entry.value in _as(list, found) else []
        return [entry.path] if Path(str(_as(dict, found).get("command"))).stem == "agentbrain" else []

    def add(self, entries: Sequence[Entry]) -> None:
        if not self._has_any(entries):
            self._remember(entries)
        try:
            for entry in entries:
                if not entry.is_item:
                    if self.json.get(entry.path) != entry.value:
                        self.json.set(entry.path, entry.value)
                elif entry.value not in _as(list, self.json.get(entry.path)):
                    self._take_out(entry)
                    self.json.append(entry.path, entry.value)
        except ValueError as error:
            raise self._invalid(error) from error

    def remove(self, entries: Sequence[Entry]) -> None:
        if not self._has_any(entries):
            return
        self.was_made_by_us = self._ledger.take("made", self.path) is not None
        for entry in reversed(entries):
            displaced = self._ledger.take("displaced", self.path, _place(entry))
            if displaced is None and self._take_out(entry):
                self._prune(entry.path if entry.is_item else entry.path[:-1])
            elif displaced and self.ours(entry):
                self.json.replace_source(entry.path, displaced)
        if self.json.get(()) == {}:
            self._as_found = self._ledger.take("empty", self.path)
            self._is_ours_alone = self._as_found is None

    @property
    def is_changed(self) -> bool:
        return self.json.text != self._unedited

    def save(self) -> None:
        if self._is_ours_alone and not os.path.islink(self.path):
            os.remove(self.path)
            if self._ledger.take("empty folder", self.path) is None:
                with suppress(OSError):
                    os.rmdir(os.path.dirname(self.path))
        else:
            write_atomically(self.path, self.json.text if self._as_found is None else self._as_found)

    def _has_any(self, entries: Sequence[Entry]) -> bool:
        # A permission has no mark of ours, so only the other entries show that we have been here.
        return any(self.ours(entry) for entry in entries if not isinstance(entry.value, str))

    def _remember(self, entries: Sequence[Entry]) -> None:
        """Note what was here that `remove` would otherwise take for ours."""
        folder = os.path.dirname(self.path)
        if os.path.isdir(folder) and not os.listdir(folder):
            self._ledger.keep("empty folder", self.path)
        if self._original is None:
            self._ledger.keep("made", self.path)
        elif self.json.get(()) == {}:
            self._ledger.keep("empty", self.path, (), self._original)
        for entry in entries:
            for depth in range(1, len(entry.path) + entry.is_item):
                if self.json.get(entry.path[:depth]) in ({}, []):
                    self._ledger.keep("empty", self.path, entry.path[:depth])
            if entry.is_item and self.ours(entry):
                self._ledger.keep("displaced", self.path, _place(entry))
            elif not entry.is_item and self.json.get(entry.path) is not None:
                self._ledger.keep("displaced", self.path, _place(entry), self.json.source(entry.path))

    def _take_out(self, entry: Entry) -> bool:
        places = self.ours(entry)
        for place in places:
            # The user may have put a hook of their own in our group.
            is_whole_group = entry.path[0] == "hooks" and len(self.json.get(place[:-1])) == 1
            self.json.remove(place[:-2] if is_whole_group else place)
        return bool(places)

    def _prune(self, path: Sequence[str]) -> None:
        """Remove the containers that only our entries filled."""
        while path and self.json.get(path) in ({}, []) and self._ledger.take("empty", self.path, path) is None:
            self.json.remove(path)
            path = path[:-1]

    def _invalid(self, error: Exception) -> BrainError:
        return BrainError(f"{self.path} is not valid ({error}). Nothing was changed: fix it and try again.")


def _place(entry: Entry) -> Sequence[object]:
    return (*entry.path, entry.value) if isinstance(entry.value, str) else entry.path


def _as(kind: type, value: Any) -> Any:
    """People's files can hold anything, and what has the wrong shape holds nothing of ours."""
    return value if isinstance(value, kind) else kind()
