"""An agent's day, lived through each official client."""

import json
from functools import partial

import pytest
from official_clients import python_client, typescript_client

BACKOFF = (
    "## Restart backoff\n\nA failing container restarts less often with a delay of 30 seconds.\n"
)
CONTAINERS = f"# Containers\n\n## Images\n\nPull them from the mirror.\n\n{BACKOFF}"


@pytest.mark.parametrize(
    ("connect", "revision"),
    [
        pytest.param(python_client, "2026-07-28", id="python"),
        pytest.param(partial(python_client, mode="legacy"), "2025-11-25", id="python-legacy"),
        pytest.param(partial(typescript_client, package="sdk"), "2025-11-25", id="typescript-1"),
        pytest.param(partial(typescript_client, package="client"), "2026-07-28", id="typescript-2"),
    ],
)
def test_a_client_finds_reads_and_corrects_a_page(wiki, connect, revision):
    wiki.write("ops/containers.md", CONTAINERS)
    wiki.write("ops/holidays.md", "# Holidays\n\nHow often do I get one? Twice a year.\n")
    token = wiki.token("admin", "--scopes", "mcp:write,pages:write")
    origin = wiki.serve()

    with connect(f"{origin}/_mcp", token) as client:
        assert client.revision == revision
        tools = {tool["name"] for tool in client.list_tools()["tools"]}
        assert {"search_pages", "get_page", "update_page"} <= tools

        question = "How do I stop a failing container from restarting so often?"
        hit = fields(client.call_tool("search_pages", {"query": question}))["results"][0]
        assert (hit["path"], hit["section"]) == ("ops/containers", "restart-backoff")

        section = client.call_tool("get_page", {"url": hit["url"], "section": hit["section"]})
        assert section["content"][1]["text"] == BACKOFF

        change = {
            "path": hit["path"],
            "baseVersionId": fields(section)["versionId"],
            "reason": "The delay was raised",
        }
        edits = [{"oldText": "seconds", "newText": "minutes"}]
        updated = fields(client.call_tool("update_page", {**change, "edits": edits}))

        refusal = client.call_tool("update_page", {**change, "title": "From an old version"})
        assert refusal["isError"] is True
        why = json.loads(refusal["content"][0]["text"])
        assert (why["error"], why["currentVersionId"]) == ("stale", updated["versionId"])

        [resource] = client.read_resource("wiki://en/ops/containers")["contents"]
        assert resource["text"] == CONTAINERS.replace("seconds", "minutes")

    assert wiki.call(token, "get_page", {"id": hit["id"]})["versionId"] == updated["versionId"]


def fields(answer):
    assert not answer.get("isError"), answer
    return json.loads(answer["content"][0]["text"])
