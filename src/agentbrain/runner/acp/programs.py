"""The programs through which agents speak ACP."""


def acp_command(agent: str) -> list[str]:
    """Empty if there is none on this machine."""
    return []
