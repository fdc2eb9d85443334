"""The live preview and the MCP server."""
