// An OpenID Connect provider on loopback. Whoever names a subject on its one screen is signed in.
// Usage: node oidc_provider.js REDIRECT_URI CLIENT_SECRET FILE
// FILE holds {"people": {SUBJECT: CLAIMS}, "claimsInToken": BOOLEAN, "publishesOtherKey": BOOLEAN}.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [redirectUri, secret, file] = process.argv.slice(2);
const setUp = () => JSON.parse(readFileSync(file, "utf8"));
const newKey = (half) => ({
  ...generateKeyPairSync("rsa", { modulusLength: 2048 })[half].export({ format: "jwk" }),
  kid: "only",
});

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// By name, so that to a browser it is another site than the wiki.
const issuer = `http://localhost:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [
    { client_id: "wiki", client_secret: secret, redirect_uris: [redirectUri] },
    { client_id: "public", token_endpoint_auth_method: "none", redirect_uris: [redirectUri] },
  ],
  claims: { profile: ["name", "preferred_username", "email", "groups", "realm"] },
  conformIdTokenClaims: !setUp().claimsInToken,
  cookies: { keys: ["only for this test"] },
  features: { devInteractions: { enabled: false }, userinfo: { enabled: !setUp().claimsInToken } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...setUp().people[sub], sub }) }),
  jwks: { keys: [newKey("privateKey")] },
  pkce: { required: () => true },
});

async function interact(request, response, accountId) {
  const { params } = await provider.interactionDetails(request, response);
  if (accountId === "nobody") {
    return provider.interactionFinished(request, response, { error: "access_denied" });
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const answer = provider.callback();
server.on("request", (request, response) => {
  const { pathname, searchParams } = new URL(request.url, issuer);
  const send = (type, body) => response.setHeader("Content-Type", type).end(body);
  if (pathname === "/jwks" && setUp().publishesOtherKey) {
    send("application/json", JSON.stringify({ keys: [newKey("publicKey")] }));
  } else if (!pathname.startsWith("/interaction/")) {
    answer(request, response);
  } else if (searchParams.has("subject")) {
    interact(request, response, searchParams.get("subject"));
  } else {
    send("text/html", '<form><input name="subject" aria-label="Subject"></form>');
  }
});
console.log(issuer);
