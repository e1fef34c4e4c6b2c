"""Makes one call with the official Python client. Its argument and its output are those of client.mjs."""

import json
import os
import sys

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.oauth import BearerAuth


async def main(step):
    mode = "auto" if step["modern"] else "legacy"
    if "url" in step:
        client = Client(step["url"], auth=BearerAuth(step["token"]), mode=mode)
    else:
        client = Client(
            StdioServerParameters(command=step["command"], args=["serve"], env=dict(os.environ)), mode=mode
        )
    async with client:
        result = await client.call_tool(step["tool"], step["arguments"])
    print(result.model_dump_json(by_alias=True))


anyio.run(main, json.loads(sys.argv[1]))
