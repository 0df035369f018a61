"""Fixtures that drive Chromium. A test module loads them with `pytest_plugins = ["browser"]`."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

AXE = Path(__file__).parent / "node_modules/axe-core/axe.min.js"
# A debug build is slow to compile a plugin and to hash a password.
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


class Browser:
    """One person's browser. It reaches nothing but the wiki, and notes what goes wrong in it."""

    def __init__(self, chromium, origin, **options):
        self.origin = origin
        self.problems = []
        self.context = chromium.new_context(base_url=origin, **options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.route(lambda url: not url.startswith(f"{origin}/"), lambda to: to.abort())
        self.context.on("console", self._note)
        self.context.on("weberror", lambda thrown: self.problems.append(str(thrown.error)))
        self.page = self.context.new_page()

    def sign_in(self, link):
        self.page.goto(link[link.index("/_login/") :])
        self.press("Sign in")
        self.page.wait_for_url("**/_profile")

    def press(self, name):
        """Clicks the button or link of that name, outside the bar and the sidebar."""
        main = self.page.get_by_role("main")
        button, link = (
            main.get_by_role(role, name=name, exact=True) for role in ("button", "link")
        )
        button.or_(link).click()

    def edit(self, path):
        """Opens a page's editor, and gives its text area."""
        self.page.goto(path)
        self.press("Edit")
        self.page.wait_for_url("**/edit")
        return self.page.get_by_role("textbox", name="Markdown")

    def barriers(self):
        """What axe-core calls serious or critical on the screen as it stands."""
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
        return [
            f"{each['id']}: {node['html'][:200]}"
            for each in found
            if each["impact"] in ("serious", "critical")
            for node in each["nodes"]
        ]

    def _note(self, message):
        # Chromium logs a violation of the content security policy as an error. It does the same
        # for a refusal's status, which tests provoke.
        if message.type == "error" and "responded with a status of 4" not in message.text:
            self.problems.append(message.text)


# Not for the whole run: while Playwright is up, no other test could start an event loop.
@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or pytest.fail("install chromium; .ci/install-tools does")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(chromium, wiki):
    """Opens a browser on the served wiki, as `user` or as a guest. It must end without problems."""
    browsers = []

    def browse(user=None, **options):
        browser = Browser(chromium, wiki.origin, **options)
        browsers.append(browser)
        if user is not None:
            browser.sign_in(wiki.run("user", "link", user)["url"])
        return browser

    yield browse
    for browser in browsers:
        browser.context.close()
    assert [problem for browser in browsers for problem in browser.problems] == []
