"""What people do in a browser, with an agent at work beside them."""

import json
import os
import re
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytest_plugins = ["browser"]

TEST_PLUGIN = Path(__file__).parents[1] / "components/test.wasm"
KEYS = "# Keys\n\nRotate them every 30 days.\n\n## Storage\n\nIn the vault.\n"
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"/>'


@pytest.fixture(autouse=True)
def _served(wiki):
    wiki.write("keys.md", KEYS)
    wiki.serve()


@pytest.fixture
def token(wiki):
    return wiki.token("admin", "--scopes", "mcp:write,pages:write")


@pytest.fixture
def first_link(wiki):
    """Serves the wiki from a terminal instead, since only there is the link printed."""
    wiki.stop()
    screen, terminal = os.openpty()
    command = [wiki.binary, "--data", "data", "serve", "docs", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=wiki.root, stderr=terminal) as server, open(screen) as lines:
        os.close(terminal)
        try:
            link = next(line.strip() for line in lines if "/_login/" in line)
            wiki.origin = link.split("/_login/")[0]
            yield link
        finally:
            server.kill()


def agent_edits(wiki, token, old, new):
    base = wiki.call(token, "get_page", {"path": "keys"})["versionId"]
    edits = [{"oldText": old, "newText": new}]
    arguments = {"path": "keys", "baseVersionId": base, "reason": "New policy", "edits": edits}
    return wiki.call(token, "update_page", arguments)


def tools(wiki, token):
    request = urllib.request.Request(
        f"{wiki.origin}/_mcp",
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode(),
        {"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as response:
        return {tool["name"] for tool in json.load(response)["result"]["tools"]}


def test_from_the_first_link_to_reverting_an_agents_edit(wiki, first_link, browse):
    admin = browse()
    admin.sign_in(first_link)
    page = admin.page
    page.get_by_label("New password").fill("a long password")
    admin.press("Set the password")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    page.get_by_label("Account: admin").click()
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/_login*")

    page.goto("/_connect")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill("a long password")
    admin.press("Sign in")
    page.get_by_label("Name, for you").fill("Laptop")
    expect(page.get_by_label("pages: read", exact=True)).to_be_checked()
    page.get_by_label("pages: read and write").check()
    admin.press("Make the token")
    token = page.locator("[data-token]").inner_text()
    assert agent_edits(wiki, token, "30", "60")["changed"]

    page.goto("/en/keys")
    expect(page.locator("article .badge.ai")).to_be_visible()
    page.goto("/_admin/mcp")
    admin.press("Difference")
    expect(page.locator(".diff del")).to_have_text("30")
    expect(page.locator(".diff ins")).to_have_text("60")
    admin.press("Revert this change")
    expect(page.locator("article")).to_contain_text("every 30 days")
    expect(page.locator("article .badge.ai")).to_have_count(0)


def test_a_plugin_that_is_switched_off_loses_its_tools(wiki, browse, token):
    page = browse("admin").page
    before = tools(wiki, token)
    page.goto("/_admin/plugins")
    switch = page.get_by_role("switch", name="edit")
    switch.click()
    expect(switch).not_to_be_checked()
    assert before - tools(wiki, token) == {"create_page", "update_page"}


def test_an_uploaded_plugin_serves_once_it_is_approved(wiki, browse, token):
    admin = browse("admin")
    admin.page.goto("/_admin/plugins")
    # Of the same length, so that the component stays valid.
    description, script = (
        b"The tools that the MCP conformance suite calls",
        "<img src=x onerror=console.error(1)>",
    )
    component = TEST_PLUGIN.read_bytes().replace(
        description, script.encode().ljust(len(description), b".")
    )
    file = {"name": "test.wasm", "mimeType": "application/wasm", "buffer": component}
    admin.page.get_by_label("Component").set_input_files(file)
    admin.press("Upload")
    expect(admin.page.locator(".waiting")).to_contain_text("test_simple_text")
    expect(admin.page.locator(".waiting")).to_contain_text(script)
    assert admin.barriers() == []
    assert "test_simple_text" not in tools(wiki, token)
    admin.press("Approve")
    expect(admin.page.get_by_role("switch", name="test")).to_be_checked()
    expect(admin.page.get_by_text(script)).to_be_visible()
    assert "test_simple_text" in tools(wiki, token)


def test_an_open_editor_keeps_agents_out(wiki, browse, token):
    admin = browse("admin")
    with admin.page.expect_response("**/lease"):
        admin.edit("/en/keys")
    assert agent_edits(wiki, token, "30", "60")["error"] == "busy"
    admin.press("Cancel")
    # The browser says that it has left in its own time. The lease itself would last a minute.
    deadline = time.monotonic() + 20
    while "error" in (answer := agent_edits(wiki, token, "30", "60")):
        assert time.monotonic() < deadline, answer
        admin.page.wait_for_timeout(500)
    assert answer["changed"]


def test_a_conflict_keeps_the_persons_text(wiki, browse):
    wiki.run("user", "add", "writer", "--group", "editors")
    slow, quick = browse("admin"), browse("writer")
    text = slow.edit("/en/keys")
    text.fill(KEYS.replace("30", "45"))
    quick.edit("/en/keys").fill(KEYS.replace("30", "90").replace("vault", "safe"))
    expect(quick.page.get_by_text("Also editing this page now: admin")).to_be_visible()
    quick.press("Save")
    quick.page.wait_for_url("**/en/keys")

    slow.press("Save")
    expect(slow.page.get_by_role("alert").locator("ins").first).to_have_text("90")
    expect(text).to_have_value(KEYS.replace("30", "45").replace("vault", "safe"))
    assert slow.barriers() == []
    slow.press("Save")
    expect(slow.page.locator("article")).to_contain_text("every 45 days")


def test_the_preview_follows_the_text_and_shows_an_upload(browse):
    admin = browse("admin")
    text, preview = admin.edit("/en/keys"), admin.page.get_by_role("region", name="Preview")
    # An element's id must not displace the form's own fields.
    text.fill('Quite **new** <input id="content"> <img id="elements" alt="">\n\n')
    expect(preview.locator("strong")).to_have_text("new")
    file = {"name": "a plan.svg", "mimeType": "image/svg+xml", "buffer": PICTURE.encode()}
    admin.page.get_by_label("Add a file").set_input_files(file)
    expect(preview.get_by_alt_text("a plan.svg")).to_have_js_property("naturalWidth", 40)
    admin.press("Save")
    expect(admin.page.locator("article").get_by_alt_text("a plan.svg")).to_be_visible()


def test_a_protected_page_opens_with_its_password(wiki, browse):
    wiki.run("user", "add", "reader", "--group", "readers")
    admin, reader = browse("admin"), browse("reader")
    admin.edit("/en/keys")
    admin.page.get_by_text("Description, icon, password").click()
    admin.page.get_by_label("Set a password").fill("open sesame")
    admin.press("Save")
    admin.page.wait_for_url("**/en/keys")

    reader.page.goto("/en/keys")
    assert "vault" not in reader.page.content()
    password = reader.page.get_by_label("Its password")
    password.fill("a guess")
    reader.press("Unlock")
    expect(password).to_have_accessible_description("That is not the page's password.")
    assert reader.barriers() == []
    password.fill("open sesame")
    reader.press("Unlock")
    expect(reader.page.locator("article")).to_contain_text("In the vault.")


@pytest.mark.parametrize(
    ("screen", "others", "label", "value", "button"),
    [
        ("/_admin/people", {}, "Name", "admin", "Add a person"),
        ("/_admin/settings", {"Description": "Kept"}, "Languages", "en, ???", "Save"),
        ("/_connect", {"Name, for you": "Kept"}, "Write only in", "_ops", "Make the token"),
        ("/_new", {"Title": "Kept"}, "Path", "keys", "Save"),
    ],
)
def test_a_bad_form_keeps_its_input_and_marks_the_field(
    browse, screen, others, label, value, button
):
    admin = browse("admin")
    admin.page.goto(screen)
    typed = {**others, label: value}
    for name, text in typed.items():
        admin.page.get_by_label(name).fill(text)
    admin.press(button)
    expect(admin.page.get_by_label(label)).to_have_accessible_description(re.compile(r"\w+ \w+"))
    expect(admin.page.get_by_label(label)).to_be_focused()
    assert {name: admin.page.get_by_label(name).input_value() for name in typed} == typed


def test_a_page_is_found_and_edited_by_keyboard(browse):
    page = browse("admin").page
    keyboard = page.keyboard
    keyboard.press("/")
    keyboard.type("vault\n")
    page.wait_for_url("**/_search?q=vault")
    keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    keyboard.press("Enter")
    # Past the search's three fields and its button.
    for _ in range(5):
        keyboard.press("Tab")
    keyboard.press("Enter")
    page.wait_for_url("**/en/keys#storage")
    expect(page.locator("h2:target")).to_have_text("Storage")
    keyboard.press("e")
    page.wait_for_url("**/edit")
    expect(page.get_by_role("textbox", name="Markdown")).to_be_focused()
    keyboard.press("Control+End")
    keyboard.type("\nAsk first.")
    keyboard.press("Control+s")
    expect(page.locator("article")).to_contain_text("Ask first.")
