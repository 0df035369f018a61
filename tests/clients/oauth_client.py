"""Usage: python oauth_client.py auto|legacy URL. Prints what oauth_client.js does."""

import json
import sys

import anyio
from mcp import Client
from mcp.client.oauth import BrowserAuth


async def show(address):
    print(address, flush=True)


async def main(mode, url):
    auth = BrowserAuth("Notebook", open_url=show)
    kept = auth.for_server(url)

    async def read(client):
        page = await client.call_tool("get_page", {"path": "ops/deploy"})
        tokens = await kept.get_tokens()
        print(json.dumps({"text": page.content[1].text, "refreshToken": tokens.refresh_token}))
        return tokens

    async with Client(url, auth=auth, mode=mode) as client:
        tokens = await read(client)
        await kept.set_tokens(tokens.model_copy(update={"access_token": "expired"}))
        await read(client)


if __name__ == "__main__":
    anyio.run(main, *sys.argv[1:])
