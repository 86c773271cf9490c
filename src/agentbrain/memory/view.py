"""The tables that index memories, kept in step with the log."""

import json
from collections.abc import Mapping, Sequence
from itertools import count
from operator import itemgetter

from agentbrain.memory.anchors import path_segments, symbol_segments
from agentbrain.memory.indexing import Columns, IndexEntry, index_entry
from agentbrain.memory.lines import full_line
from agentbrain.memory.records import Decision
from agentbrain.search.index import SearchIndex
from agentbrain.store.database import LISTED, Database
from agentbrain.store.log import Change


class MemoryView:
    def __init__(self, database: Database, index: SearchIndex) -> None:
        self._database = database
        self._index = index

    def update(self, changes: Sequence[Change]) -> None:
        sql = f"SELECT id, key, text_hash FROM memories WHERE id IN {LISTED}"
        old = self._database.rows(sql, (json.dumps([change.stream for change in changes]),))
        keys = {stream: key for stream, key, _ in old}
        unused_keys = count(self._database.value("SELECT coalesce(max(key), 0) + 1 FROM memories"))
        entries: dict[int, IndexEntry] = {}
        for stream, events, revision in changes:
            if entry := index_entry(events):
                key = keys.get(stream) or next(unused_keys)
                entry.columns.update(key=key, id=stream, revision=revision)
                entries[key] = entry
        if keys:
            self._remove(keys)
        if entries:
            self._write(entries)
        if keys or entries:
            documents = {key: entry.document for key, entry in entries.items()}
            self._index.replace({key: text_hash for _, key, text_hash in old}, documents)

    def clear(self) -> None:
        self._index.clear()
        self._database.run("DELETE FROM memories; DELETE FROM anchors; DELETE FROM file_notes; DELETE FROM triggers")

    def _remove(self, keys: Mapping[str, int]) -> None:
        streams = (json.dumps(list(keys)),)
        self._database.run(f"DELETE FROM anchors WHERE memory IN {LISTED}", (json.dumps(list(keys.values())),))
        self._database.run(f"DELETE FROM file_notes WHERE memory IN {LISTED}", streams)
        self._database.run(f"DELETE FROM triggers WHERE memory IN {LISTED}", streams)
        self._database.run(f"DELETE FROM memories WHERE id IN {LISTED}", streams)

    def _write(self, entries: Mapping[int, IndexEntry]) -> None:
        triggers, anchors, notes = [], [], []
        for key, (memory, _, columns, own_triggers) in entries.items():
            triggers += [{"memory": columns["id"], **trigger} for trigger in own_triggers]
            if isinstance(memory, Decision):
                anchors += [(key, *anchor) for anchor in _anchors(memory)]
                if memory.warns and memory.files:
                    note = columns["updated"], full_line(memory), ""
                    notes += [(memory.id, memory.project, file, *note) for file in set(memory.files)]
        self._insert("memories", [entry.columns for entry in entries.values()])
        self._insert("triggers", triggers)
        self._database.insert("anchors", anchors)
        self._database.insert("file_notes", notes)

    def _insert(self, table: str, rows: Sequence[Columns]) -> None:
        if rows:
            self._database.insert(f"{table} ({', '.join(rows[0])})", list(map(itemgetter(*rows[0]), rows)))


def _anchors(decision: Decision) -> set[tuple[str, str]]:
    files = {("file", path_segments(file)) for file in decision.files}
    return files | {("symbol", symbol_segments(symbol)) for symbol in decision.code_symbols}
