// Makes one call with the official TypeScript client, and prints the result.
// Its argument is JSON: {command} or {url, token}, then {modern, tool, arguments}. NODE_PATH has the client.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { Client, StreamableHTTPClientTransport } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const step = JSON.parse(process.argv[2]);
const transport = step.url
  ? new StreamableHTTPClientTransport(new URL(step.url), {
      requestInit: { headers: { Authorization: `Bearer ${step.token}` } },
    })
  : new StdioClientTransport({ command: step.command, args: ["serve"], env: process.env });
const client = new Client({ name: "test", version: "1" }, step.modern ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(transport);
await client.listTools(); // So that the result is checked against its schema.
console.log(JSON.stringify(await client.callTool({ name: step.tool, arguments: step.arguments })));
await client.close();
