"""The tools for messages and presence."""

from agentbrain.mcp.tool import Tool

TOOLS: tuple[Tool, ...] = ()
