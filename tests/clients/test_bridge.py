"""The official Python client, starting `wikicell bridge` as its server."""

import json

import anyio
import pytest
from mcp import Client, StdioServerParameters

TEXT = "# Größe\n\nTen metres.\n"


@pytest.mark.parametrize(("mode", "revision"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_a_client_reads_and_writes_through_the_bridge(wiki, mode, revision):
    wiki.write("größe.md", TEXT)
    token = wiki.token("admin", "--scopes", "mcp:write,pages:write")
    bridge = StdioServerParameters(
        command=str(wiki.binary), args=["bridge", wiki.serve()], env={"WIKICELL_TOKEN": token}
    )

    async def work():
        async with Client(bridge, mode=mode, read_timeout_seconds=60) as client:
            assert client.protocol_version == revision
            assert "update_page" in {tool.name for tool in (await client.list_tools()).tools}
            page = await client.call_tool("get_page", {"path": "größe"})
            assert page.content[1].text == TEXT
            change = {
                "path": "größe",
                "baseVersionId": json.loads(page.content[0].text)["versionId"],
                "edits": [{"oldText": "Ten", "newText": "Nine"}],
                "reason": "Measured again",
            }
            assert not (await client.call_tool("update_page", change)).is_error
            assert (await client.call_tool("update_page", change)).is_error
            [resource] = (await client.read_resource("wiki://en/größe")).contents
            assert resource.text == TEXT.replace("Ten", "Nine")

    anyio.run(work)
