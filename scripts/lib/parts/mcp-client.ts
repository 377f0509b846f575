// A file in this folder is bundled apart, so that the stage files stay small. Load it only with `import()`.
export { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
export { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
