"""The official MCP clients behind one interface, whose answers are JSON as on the wire."""

import json
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class PythonClient:
    def __init__(self, portal, client):
        self._portal = portal
        self._client = client
        self.revision = client.protocol_version

    def list_tools(self):
        return self._ask(self._client.list_tools)

    def call_tool(self, name, arguments):
        return self._ask(self._client.call_tool, name, arguments)

    def read_resource(self, uri):
        return self._ask(self._client.read_resource, uri)

    def _ask(self, method, *arguments):
        return self._portal.call(method, *arguments).model_dump(mode="json", by_alias=True)


@contextmanager
def python_client(url, token, **options):
    @asynccontextmanager
    async def connect():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=60) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            yield client

    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connect()) as client:
        yield PythonClient(portal, client)


class TypeScriptClient:
    def __init__(self, node):
        self._node = node
        self.revision = self._read()

    def list_tools(self):
        return self._ask("listTools", {})

    def call_tool(self, name, arguments):
        return self._ask("callTool", {"name": name, "arguments": arguments})

    def read_resource(self, uri):
        return self._ask("readResource", {"uri": uri})

    def _ask(self, method, params):
        print(json.dumps([method, params]), file=self._node.stdin, flush=True)
        return self._read()

    def _read(self):
        line = self._node.stdout.readline()
        assert line, "the client ended; its error is in the captured stderr"
        return json.loads(line)


@contextmanager
def typescript_client(url, token, package):
    with subprocess.Popen(
        ["node", Path(__file__).with_name("typescript_client.js"), package, url],
        env={**os.environ, "WIKICELL_TOKEN": token},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as node:
        yield TypeScriptClient(node)
    assert node.returncode == 0, "the client did not close cleanly"
