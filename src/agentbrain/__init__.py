"""Agent Brain: local memory for AI coding agents."""

from typing import TYPE_CHECKING

from agentbrain.base.actor import Actor
from agentbrain.base.errors import BrainError, NotFoundError, StoreError, UsageError

if TYPE_CHECKING:
    from agentbrain.brain import Brain

__all__ = ["Actor", "Brain", "BrainError", "NotFoundError", "StoreError", "UsageError"]


def __getattr__(name: str) -> object:
    # Every hook imports this package, and most of them never need a Brain.
    if name != "Brain":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agentbrain.brain import Brain

    return Brain
