"""How agents are asked to use the memory."""

from pathlib import Path


def protocol() -> str:
    return (Path(__file__).parent / "texts" / "protocol.md").read_text("utf-8").strip()
