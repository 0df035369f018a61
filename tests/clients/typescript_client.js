// Usage: node typescript_client.js sdk|client URL, with the token in WIKICELL_TOKEN.
// Prints the negotiated revision, then answers each [method, params] line with a line of JSON.

import { createInterface } from "node:readline";

import * as current from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const packages = {
  sdk: { Client, Transport: StreamableHTTPClientTransport, options: {} },
  client: {
    Client: current.Client,
    Transport: current.StreamableHTTPClientTransport,
    options: { versionNegotiation: { mode: "auto" } },
  },
};

const [name, url] = process.argv.slice(2);
const chosen = packages[name];
const headers = { Authorization: `Bearer ${process.env.WIKICELL_TOKEN}` };
const transport = new chosen.Transport(new URL(url), { requestInit: { headers } });
const client = new chosen.Client({ name: "wikicell-tests", version: "1.0.0" }, chosen.options);

await client.connect(transport);
console.log(JSON.stringify(transport.protocolVersion));
for await (const line of createInterface({ input: process.stdin })) {
  const [method, params] = JSON.parse(line);
  console.log(JSON.stringify(await client[method](params)));
}
await client.close();
