"""The shape of each type of event's body."""

from typing import Any

from pydantic import TypeAdapter

BODIES: dict[str, TypeAdapter[Any]] = {}
