"""The tools for choosing agents and giving them work."""

from agentbrain.mcp.tool import Tool

TOOLS: tuple[Tool, ...] = ()
