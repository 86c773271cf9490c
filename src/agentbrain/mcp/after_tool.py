"""What follows every tool call."""

from collections.abc import Mapping
from typing import Any

from agentbrain.brain import Brain


def after_tool(brain: Brain, tool: str, arguments: Mapping[str, Any]) -> str:
    """Returns what to add to the result."""
    return ""
