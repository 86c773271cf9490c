"""What git and NATS each do for a channel. Both raise BrainError when they cannot."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from agentbrain.store.events import Event


class Delivery(NamedTuple):
    items: list[tuple[str, object]]
    """Where each was found, and its JSON value, not yet checked."""
    marks: Mapping[str, str]
    """How far the reading has come. They are stored in one transaction with the events."""
    behind: int = 0
    refusals: Sequence[str] = ()
    """Why some could not even be read."""


class Carrier(Protocol):
    def receive(self) -> Iterator[Delivery]:
        """All that is past the channel's marks."""

    def send(self, events: Sequence[Event]) -> None:
        """Returns once they are safely there. What is sent again after a failure must not count twice."""

    def erase(self, streams: Collection[str]) -> None:
        """Remove all of these streams' events but their tombstones."""

    def close(self) -> None: ...
