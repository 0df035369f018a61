// Usage: node oauth_client.js sdk|client URL
// Prints the address for a browser. Then reads a page twice, the second time with an access token
// that is refused, and prints the text and the refresh token after each.

import { once } from "node:events";
import { createServer } from "node:http";

import * as current from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [name, url] = process.argv.slice(2);
const isCurrent = name === "client";
const sdk = isCurrent ? current : { Client, StreamableHTTPClientTransport, UnauthorizedError };

const callback = createServer((_, response) => response.end("Done")).listen(0, "127.0.0.1");
await once(callback, "listening");
const redirectUrl = `http://127.0.0.1:${callback.address().port}/callback`;
const returned = once(callback, "request");

const kept = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "Notebook", redirect_uris: [redirectUrl] },
  redirectToAuthorization: (address) => console.log(address.href),
};
for (const part of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
  authProvider[`save${part}`] = (value) => void (kept[part] = value);
  authProvider[part[0].toLowerCase() + part.slice(1)] = () => kept[part];
}

const newTransport = () => new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
const options = isCurrent ? { versionNegotiation: { mode: "auto" } } : {};
const newClient = () => new sdk.Client({ name: "wikicell-tests", version: "1.0.0" }, options);

const first = newTransport();
try {
  await newClient().connect(first);
} catch (error) {
  if (!(error instanceof sdk.UnauthorizedError)) throw error;
}
const answer = new URL((await returned)[0].url, redirectUrl).searchParams;
await first.finishAuth(isCurrent ? answer : answer.get("code"));

const client = newClient();
await client.connect(newTransport());
async function read() {
  const page = await client.callTool({ name: "get_page", arguments: { path: "ops/deploy" } });
  const refreshToken = kept.Tokens.refresh_token;
  console.log(JSON.stringify({ text: page.content[1].text, refreshToken }));
}
await read();
kept.Tokens = { ...kept.Tokens, access_token: "expired" };
await read();
await client.close();
callback.close();
callback.closeAllConnections();
