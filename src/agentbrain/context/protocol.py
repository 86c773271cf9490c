"""Texts for agents, which are kept as package data."""

from pathlib import Path


def protocol() -> str:
    """How agents are asked to use the memory: in the instruction block, or else in the server's instructions."""
    return " ".join(text_called("protocol").split())


def text_called(name: str) -> str:
    return (Path(__file__).parent / "texts" / f"{name}.md").read_text("utf-8").strip()
