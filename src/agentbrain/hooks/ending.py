"""The end of a session."""

from agentbrain.clients.contract import HookCall


def end_session(home: str, call: HookCall) -> None:
    """Hand off what it owns."""
