"""Every screen: it is accessible, it fits a phone, and it runs no script that an author wrote."""

import json
import urllib.request
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

pytest_plugins = ["browser"]

PHONE = {"width": 360, "height": 740}
# It would end an attribute, the title and a text area. Having run, it is a console error.
SCRIPT = "\"'></title></textarea><img src=x onerror=console.error(1)>"
SAMPLER = """---
title: Sampler
description: One of each.
tags: [sample]
icon: rocket
---
[[Other]], [[Nowhere]], ![[dot.svg|20]] and a remark[^1].

> [!WARNING]
> From GitHub

> From Wiki.js
{.is-danger}

:::tip
From Docusaurus
:::

!!! example "Titled"
    From MkDocs

{{< note >}}From Hugo{{< /note >}}

## Code

```rust
fn main() { println!("{}", 1); } // A line that is a good deal wider than the screen of a phone.
```

| Key | Value |
|---|---|
| a | 1 |

- [x] Done

## Diagrams

```mermaid
graph LR
A --> B
```

```mermaid
graph ??? -->[
```

<!-- include: other -->

[^1]: The footnote.
"""


@pytest.fixture(autouse=True)
def _served(wiki):
    wiki.write("guides/sampler.md", SAMPLER)
    wiki.write("guides/dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    wiki.write("other.md", "---\ntitle: Other\n---\nSynced words.\n")
    wiki.write("old.md", "Out of date.\n")
    wiki.serve()


def screens(wiki, words, content):
    """Has an agent fill the lists, with `words` wherever it can, and gives every screen's URL."""
    wiki.run("plugin", "enable", "destructive")
    token = wiki.token("admin", "--name", words, "--scopes", "mcp:write,pages:write")
    fields = {"title": words, "description": words, "tags": [words], "reason": words}
    made = wiki.call(token, "create_page", {"path": "made", "content": "First.", **fields})
    change = {"baseVersionId": made["versionId"], "content": content, "reason": words}
    version = wiki.call(token, "update_page", {"path": "made", **change})["versionId"]
    assert wiki.call(token, "delete_page", {"path": "old", "reason": words})["deleted"]
    of_page = ["edit", "history", f"history/{version}", "links", "move", "delete"]
    of_admin = ["mcp", "plugins", "plugins/edit", "people", "people/admin", "groups", "settings"]
    of_admin += ["sign-on", "sync", "sites", "webhooks"]
    return [
        *("/en/made", "/en/guides", "/en/nothing", "/_nothing", "/_recent", "/_tags", "/_bin"),
        *("/_new", "/_profile", "/_connect", "/_login/link", consent(wiki, words)),
        f"/_search?{urlencode({'q': words})}",
        *(f"/_page/{made['id']}/{name}" for name in of_page),
        *(f"/_admin/{name}" for name in [*of_admin, "access?user=admin&path=made", "audit"]),
    ]


def consent(wiki, name):
    with urllib.request.urlopen(f"{wiki.origin}/.well-known/oauth-authorization-server") as found:
        server = json.load(found)
    client = {"client_name": name, "redirect_uris": [f"{wiki.origin}/back"]}
    request = urllib.request.Request(
        server["registration_endpoint"],
        json.dumps(client).encode(),
        {"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as registered:
        query = {"client_id": json.load(registered)["client_id"], "response_type": "code"}
    query |= {"code_challenge_method": "S256", "code_challenge": "c" * 43}
    return f"{server['authorization_endpoint']}?{urlencode(query)}"


def test_a_page_shows_each_kind_of_block(browse):
    page = browse("admin").page
    page.goto("/en/guides/sampler")
    prose = page.locator(".prose")
    looks = {"warning": "GitHub", "danger": "Wiki.js", "tip": "Docusaurus", "note": "Hugo"}
    for look, tool in {**looks, "important": "MkDocs"}.items():
        expect(prose.locator(f".callout-{look} > :last-child")).to_have_text(f"From {tool}")
    expect(prose.get_by_role("link", name="Other")).to_have_attribute("href", "/en/other")
    expect(prose.locator("a.missing")).to_have_text("Nowhere")
    expect(prose.get_by_alt_text("dot.svg")).to_have_js_property("naturalWidth", 9)
    expect(prose.get_by_alt_text("dot.svg")).to_have_js_property("width", 20)
    expect(prose.locator(".code-word")).to_have_text("fn")
    prose.locator(".diagram img").evaluate("image => image.decode()")
    expect(prose.locator("pre").last).to_have_text("graph ??? -->[")
    expect(prose.locator(".synced")).to_have_text("Synced words.")
    prose.locator("sup a").click()
    expect(page.locator(":target")).to_contain_text("The footnote.")


@pytest.mark.parametrize(
    "options", [{"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE}], ids=str
)
def test_every_screen_is_accessible_and_fits(wiki, browse, options):
    admin, guest = browse("admin", **options), browse(**options)
    urls = ["/en/guides/sampler", *screens(wiki, "Plain words", "Second.")]
    faults = []
    for browser, url in [(guest, "/_login"), *((admin, url) for url in urls)]:
        status = browser.page.goto(url).status
        assert status == (404 if "nothing" in url else 200), url
        # What is folded away counts too.
        browser.page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        faults += [f"{url}: {barrier}" for barrier in browser.barriers()]
        if browser.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{url}: wider than the window")
    assert faults == []


def test_no_screen_runs_what_an_author_wrote(wiki, browse):
    content = (
        f"{SCRIPT}\n\n<script>console.error(2)</script>\n\n[link](javascript:console.error(3))\n\n"
        f'<svg onload="console.error(4)"></svg>\n\n## {SCRIPT}\n\n```{SCRIPT}\n{SCRIPT}\n```\n'
    )
    urls = screens(wiki, SCRIPT, content)
    # The policy is the second line of defence. This tests the first.
    admin = browse("admin", bypass_csp=True)
    page = admin.page
    active = page.locator("[onerror], [onload], body script, [href^='javascript:']")
    for url in urls:
        page.goto(url)
        assert active.count() == 0, url

    text = admin.edit("/en/made")
    expect(page.get_by_label("Title")).to_have_value(SCRIPT)
    expect(text).to_have_value(content)
    file = {"name": "<img src=x onerror=console.error(5)>.txt", "mimeType": "text/plain"}
    page.get_by_label("Add a file").set_input_files({**file, "buffer": b"Words"})
    expect(page.locator(".preview a[href^='/_files/']")).to_contain_text("console.error(5)")
    assert active.count() == 0


def test_an_uploaded_file_runs_no_script(browse):
    admin = browse("admin")
    script = "<script>document.documentElement.setAttribute('data-ran', '')</script>"
    files = {
        "a.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>',
        "a.html": f"<!doctype html>{script}",
    }
    for name, text in files.items():
        file = {"name": name, "mimeType": "text/html", "buffer": text.encode()}
        form = {"path": "made", "file": file}
        sent = admin.context.request.post(
            "/_upload", multipart=form, headers={"Origin": admin.origin}
        )
        assert sent.ok, sent.text()

    with admin.page.expect_download() as download:
        admin.page.evaluate("location.assign('/_files/a.html')")
    assert download.value.suggested_filename == "a.html"
    with admin.page.expect_console_message(lambda message: "Blocked script" in message.text):
        admin.page.goto("/_files/a.svg")
    assert admin.page.locator("svg").get_attribute("data-ran") is None
    admin.problems[:] = [each for each in admin.problems if "Blocked script" not in each]
