"""The vectors of some of the memories, held in memory a byte to a dimension and kept up to date."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from agentbrain.search.model import Vector
from agentbrain.search.vector_cache import VectorCache
from agentbrain.store.database import Database

# Converted to floats a piece at a time, the matrix stays within the processor's cache.
_CHUNK_ROWS = 256
_ROW = np.dtype([("key", np.int64), ("project", np.int32), ("area", np.int32), ("scale", np.float32)])
_ABSENT = -1


class Scan(NamedTuple):
    """One entry in each array for each memory in scope."""

    keys: NDArray[np.int64]
    likeness: Vector
    in_area: NDArray[np.bool_]


def pack(vector: Vector) -> bytes:
    """The scale as a little-endian float32, then one signed byte for each dimension."""
    scale = max(float(np.abs(vector).max()), 1e-9) / 127
    return np.array(scale, "<f4").tobytes() + np.round(vector / scale).astype(np.int8).tobytes()


class Matrix:
    def __init__(self, database: Database, cache: VectorCache, members: str) -> None:
        """`members` is the SQL condition for the memories to hold."""
        self._database = database
        self._cache = cache
        self._members = members
        self._generation = ""

    def scan(self, query: Vector, projects: Sequence[str], area: str = "") -> Scan:
        with self._database.transaction(writing=False):
            self._refresh(len(query))
        rows = self._rows[: len(self._positions)]
        products = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _CHUNK_ROWS):
            end = min(start + _CHUNK_ROWS, len(rows))
            np.dot(self._vectors[start:end].astype(np.float32), query, out=products[start:end])
        is_visible = np.zeros(len(self._codes) + 1, bool)
        is_visible[[self._codes[project] for project in projects if project in self._codes]] = True
        kept = is_visible[rows["project"]]
        in_area = rows["area"] == self._codes.get(area, _ABSENT) if area else np.zeros(len(rows), bool)
        return Scan(rows["key"][kept], (products * rows["scale"])[kept], in_area[kept])

    def _refresh(self, dimensions: int) -> None:
        select = f"SELECT key, project, area, iif({self._members}, vector, NULL)"
        if self._generation != self._cache.generation:
            self._start_empty(dimensions)
            sql = f"{select} FROM memories CROSS JOIN vectors USING (text_hash) WHERE {self._members}"
            changes = self._database.each(sql)
        else:
            sql = f"""{select} FROM memories LEFT JOIN vectors USING (text_hash) WHERE revision > ? UNION ALL
                      {select} FROM vectors CROSS JOIN memories USING (text_hash) WHERE vectors.id > ?"""
            changes = self._database.each(sql, self._seen)
        for change in changes:
            self._apply(*change)
        newest = "SELECT (SELECT max(revision) FROM memories), (SELECT max(id) FROM vectors)"
        self._seen: list[Any] = [number or 0 for number in self._database.rows(newest)[0]]
        self._generation = self._cache.generation

    def _start_empty(self, dimensions: int) -> None:
        # Pages that are never written cost no memory, so room to grow is free.
        capacity = 2 * self._database.value(f"SELECT count(*) FROM memories WHERE {self._members}") + 1000
        self._vectors = np.zeros((capacity, dimensions), np.int8)
        self._rows = np.zeros(capacity, _ROW)
        self._positions: dict[int, int] = {}
        self._codes: dict[str, int] = {}

    def _apply(self, key: int, project: str, area: str, packed: bytes | None) -> None:
        if packed is None:
            if key in self._positions:
                self._rows["project"][self._positions[key]] = _ABSENT
            return
        position = self._positions.setdefault(key, len(self._positions))
        if position == len(self._rows):
            self._vectors = np.concatenate([self._vectors, np.zeros_like(self._vectors)])
            self._rows = np.concatenate([self._rows, np.zeros_like(self._rows)])
        self._vectors[position] = np.frombuffer(packed, np.int8, offset=4)
        self._rows[position] = key, self._code(project), self._code(area), np.frombuffer(packed, "<f4", 1)[0]

    def _code(self, name: str) -> int:
        return self._codes.setdefault(name, len(self._codes))
