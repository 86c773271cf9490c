"""What `connect` found in the way, kept so that `disconnect` can put it back."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from agentbrain.base.files import read_json_object, write_atomically
from agentbrain.base.home import make_home


class Ledger:
    """Each entry is a topic, a file, a place in that file, and the text that was there."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._path = os.path.join(home, "connections.json")
        self._entries: dict[str, str] = read_json_object(self._path)

    def keep(self, topic: str, file: str, place: Sequence[object] = (), text: str = "") -> None:
        self._entries[_key(topic, file, place)] = text

    def get(self, topic: str, file: str, place: Sequence[object] = ()) -> str | None:
        return self._entries.get(_key(topic, file, place))

    def take(self, topic: str, file: str, place: Sequence[object] = ()) -> str | None:
        return self._entries.pop(_key(topic, file, place), None)

    def files(self, topic: str) -> list[str]:
        return [file for entry_topic, file, *_ in map(json.loads, self._entries) if entry_topic == topic]

    def save(self) -> None:
        if self._entries:
            make_home(self._home)
            write_atomically(self._path, json.dumps(self._entries, indent=2) + "\n")
        else:
            Path(self._path).unlink(missing_ok=True)


def _key(topic: str, file: str, place: Sequence[object]) -> str:
    return json.dumps([topic, file, *place])
