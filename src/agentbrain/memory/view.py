"""The tables that index memories, kept in step with the log."""

from collections.abc import Sequence
from typing import Any

from agentbrain.base.clock import from_iso
from agentbrain.base.ids import digest
from agentbrain.base.intake import comparable
from agentbrain.memory.anchors import path_segments, symbol_segments
from agentbrain.memory.folding import first_event, fold
from agentbrain.memory.lines import full_line
from agentbrain.memory.records import PENDING, Decision, Note
from agentbrain.search.document import Document
from agentbrain.search.index import SearchIndex
from agentbrain.search.terms import wording
from agentbrain.store.database import Database
from agentbrain.store.log import Event


class MemoryView:
    def __init__(self, database: Database, index: SearchIndex) -> None:
        self._database = database
        self._index = index

    def update(self, stream: str, events: Sequence[Event], revision: int) -> None:
        found = self._database.rows("SELECT key, text_hash FROM memories WHERE id = ?", (stream,))
        key, old_hash = found[0] if found else (None, "")
        if key is not None:
            self._database.run("DELETE FROM anchors WHERE memory = ?", (key,))
            self._database.run("DELETE FROM file_notes WHERE memory = ?", (stream,))
        memory, first = fold(events), first_event(events)
        if memory and first:
            self._write(key, old_hash, memory, first, revision)
        elif key is not None:
            self._database.run("DELETE FROM memories WHERE key = ?", (key,))
            self._index.remove(key, old_hash)

    def clear(self) -> None:
        self._index.clear()
        self._database.run("DELETE FROM memories; DELETE FROM anchors; DELETE FROM file_notes")

    def _write(self, key: int | None, old_hash: str, memory: Decision | Note, first: Event, revision: int) -> None:
        document = document_of(memory)
        row = {"key": key, "id": memory.id, "revision": revision, **_columns(memory, first, document)}
        sql = f"INSERT OR REPLACE INTO memories ({', '.join(row)}) VALUES (:{', :'.join(row)}) RETURNING key"
        stored = self._database.value(sql, row)
        self._index.put(stored, document, old_hash=old_hash, urgent=row["warns"])
        if isinstance(memory, Decision):
            self._write_anchors(stored, memory, row["updated"])

    def _write_anchors(self, key: int, decision: Decision, updated: int) -> None:
        anchors = {("file", path_segments(file)) for file in decision.files}
        anchors |= {("symbol", symbol_segments(symbol)) for symbol in decision.code_symbols}
        for anchor in anchors:
            self._database.run("INSERT INTO anchors VALUES (?, ?, ?)", (key, *anchor))
        for file in set(decision.files) if decision.warns else ():
            row = (decision.id, decision.project, file, updated, full_line(decision))
            self._database.run("INSERT INTO file_notes VALUES (?, ?, ?, ?, ?, '')", row)


def document_of(memory: Decision | Note) -> Document:
    if isinstance(memory, Note):
        return Document(memory.text)
    reviews = [review.feedback for review in memory.feedback[-20:]]
    keywords = " ".join([memory.area, *memory.files, *memory.code_symbols, *reviews])
    return Document(memory.action, memory.reasoning, memory.outcome_reason or "", tuple(memory.applies_when), keywords)


def title_hash(title: str) -> str:
    return digest(wording(title))


def _columns(memory: Decision | Note, first: Event, document: Document) -> dict[str, Any]:
    columns = {
        "kind": "note",
        "project": memory.project,
        "area": "",
        "agent": comparable(memory.agent),
        "origin": memory.origin,
        "status": "",
        "warns": False,
        "created": first.time,
        "updated": first.time,
        "title_hash": title_hash(document.title),
        "text_hash": document.hash,
        "planned_in": "",
        "plan_file": "",
    }
    if isinstance(memory, Note):
        return columns
    is_plan = memory.origin == "agent" and not first.body.get("in_hindsight")
    return columns | {
        "kind": "decision",
        "area": memory.area,
        "status": memory.outcome,
        "warns": memory.warns,
        "updated": from_iso(memory.outcome_timestamp or memory.timestamp),
        "planned_in": first.actor.session if is_plan else "",
        "plan_file": memory.plan_file if memory.plan_file and memory.outcome in (PENDING, "accepted") else "",
    }
