"""A person between the agent and the readers."""

import pytest
from playwright.sync_api import expect

pytest_plugins = ["browser"]

SCOPES = "mcp:write,pages:write,approvals:write,comments:write,glossary:write"


@pytest.fixture(autouse=True)
def _served(wiki):
    wiki.write("keys.md", "# Keys\n\nRotate them **every 30** days.\n")
    wiki.serve()


def test_a_readers_agent_suggests_and_a_reviewer_accepts(wiki, browse):
    for name in ("reader", "watcher"):
        wiki.run("user", "add", name, "--group", "readers")
    watcher, reviewer = browse("watcher"), browse("admin")
    watcher.page.goto("/en/keys")
    watcher.page.get_by_label("More about this page").click()
    watcher.press("Watch this page")
    expect(watcher.page.get_by_role("status")).to_have_text("Saved.")

    token = wiki.token("reader", "--scopes", SCOPES)
    base = wiki.call(token, "get_page", {"path": "keys"})["versionId"]
    edits = [{"oldText": "days", "newText": "fortnights"}]
    change = {"path": "keys", "baseVersionId": base, "reason": "New policy", "edits": edits}
    assert wiki.call(token, "update_page", change)["error"] == "forbidden"
    assert wiki.call(token, "suggest_edit", change)["changed"]
    assert wiki.call(token, "search_pages", {"query": "fortnights"})["totalHits"] == 0

    reviewer.page.reload()
    reviewer.page.get_by_role("link", name="Inbox 1").click()
    assert reviewer.barriers() == []
    reviewer.press("Keys")
    expect(reviewer.page.locator("ins")).to_have_text("fortnights.")
    assert reviewer.barriers() == []
    reviewer.press("Accept")
    expect(reviewer.page.locator(".prose")).to_contain_text("fortnights")

    watcher.page.goto("/_inbox")
    expect(watcher.page.get_by_role("main")).to_contain_text("reader AI edited Keys")
    assert wiki.call(token, "search_pages", {"query": "fortnights"})["totalHits"] == 1


def test_a_selected_passage_is_quoted_and_highlighted(browse):
    person = browse("admin")
    page = person.page
    page.goto("/en/keys")
    page.get_by_text("Rotate them").select_text()
    expect(page.get_by_label("Passage")).to_have_value("Rotate them every 30 days.")
    page.get_by_label("Your comment").fill("Too often?")
    person.press("Comment")
    page.get_by_label("Reply to admin").fill("Perhaps.")
    person.press("Reply")
    expect(page.locator(".comment")).to_have_count(2)
    page.wait_for_load_state()
    highlighted = page.evaluate("[...CSS.highlights.get('quoted')].map(String)")
    assert highlighted == ["Rotate them every 30 days."]
    assert person.barriers() == []
    person.press("Resolve")
    expect(page.get_by_text("Resolved by admin")).to_be_visible()


def test_a_person_gathers_schedules_and_publishes_a_release(browse):
    person = browse("admin", timezone_id="Asia/Tokyo")
    page = person.page
    page.goto("/_releases")
    page.get_by_label("Name").fill("Spring")
    person.press("Create a release")
    for path in ("keys", "locks"):
        page.get_by_label("A page's path").fill(path)
        person.press("Add a change")
        page.get_by_role("textbox", name="Markdown").fill(f"All about {path}.")
        person.press("Add to the release")
    page.get_by_label("Publish at").fill("2999-01-01T09:00")
    assert person.barriers() == []
    person.press("Schedule")
    expect(page.locator("time[datetime='2999-01-01T00:00:00Z']")).to_be_visible()
    person.press("Call off the schedule")
    person.press("Publish now")
    person.press("Locks")
    expect(page.locator(".prose")).to_have_text("All about locks.")

    page.goto("/_glossary")
    page.get_by_text("Define a term").click()
    page.get_by_label("Name").fill("Lock")
    page.get_by_label("Definition").fill("What a key opens.")
    person.press("Save")
    expect(page.locator(".results")).to_contain_text("What a key opens.")
    assert person.barriers() == []
    page.goto("/_admin/webhooks")
    assert person.barriers() == []
