"""An MCP server on the bare SDK, whose every tool does nothing."""

import anyio
import mcp.types as types
from mcp.server import Server
from mcp.server.stdio import stdio_server


async def do_nothing(request, params):
    return types.CallToolResult(content=[types.TextContent(text="{}")], structured_content={})


async def serve():
    server = Server("idle", on_call_tool=do_nothing, get_tool_input_schema=lambda name: None)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(serve)
