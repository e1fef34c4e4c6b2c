# shellcheck shell=bash
# The official TypeScript client of the Model Context Protocol.
npm_packages mcp-client @modelcontextprotocol/client@2.6.0
