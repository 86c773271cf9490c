"""The tools for notes."""

from agentbrain.mcp.tool import Tool

TOOLS: tuple[Tool, ...] = ()
