// An MCP client on the official TypeScript SDK. Each line of input is {"tool", "args"}, or {} to list the tools;
// each line of output is the answer.
//
//   client.cjs PROGRAM [ARG...]   over standard input and output
//   client.cjs URL [BEARER]       over HTTP
const readline = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

function transport([first, ...rest]) {
  if (!first.startsWith("http://")) {
    return new StdioClientTransport({ command: first, args: rest, env: process.env });
  }
  const headers = rest.length ? { Authorization: `Bearer ${rest[0]}` } : {};
  return new StreamableHTTPClientTransport(new URL(first), { requestInit: { headers } });
}

async function main() {
  const client = new Client({ name: "perch-tests", version: "1" });
  await client.connect(transport(process.argv.slice(2)));
  // From here on, the SDK checks each result against its tool's output schema.
  const tools = await client.listTools();
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { tool, args } = JSON.parse(line);
    const answer = !tool ? tools : await client.callTool({ name: tool, arguments: args }).catch((error) => ({ thrown: error.message }));
    console.log(JSON.stringify(answer));
  }
  await client.close();
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
