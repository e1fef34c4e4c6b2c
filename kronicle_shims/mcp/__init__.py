"""The MCP server: it parses, calls the library and presents. All but `tokens` needs the [mcp] extra."""
