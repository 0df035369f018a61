"""Single sign-on against the npm package oidc-provider."""

import html
import http.client
import json
import re
import socket
import subprocess
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

import pytest
from conftest import PATIENCE_SECONDS, Wiki
from playwright.sync_api import expect

pytest_plugins = ["browser"]

SECRET = "the client's secret: 100% made up"
PEOPLE = {
    "ada": {"name": "Ada Lovelace", "groups": ["staff", "writers", "administrators"]},
    "mallory": {"name": "ADMIN", "groups": "staff"},
    "mail": {"name": "m@example.com", "preferred_username": "m@example.com", "groups": ["staff"]},
    "stranger": {"name": "Stranger", "groups": ["administrators"]},
}


class Provider:
    def __init__(self, wiki):
        self.wiki = wiki
        self.file = wiki.root / "provider.json"
        self.process = None
        self.issuer = None

    def start(self, **options):
        """Starts it, and a wiki that is set up for it."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            origin = f"http://127.0.0.1:{free.getsockname()[1]}"
            self.tell(**options)
            script = Path(__file__).parent / "oidc_provider.js"
            command = ["node", script, f"{origin}/_sso/callback", SECRET, self.file]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            self.issuer = next(line for line in self.process.stdout if line[:4] == "http").strip()
        self.wiki.write("home.md", "# Welcome")
        self.wiki.serve("--trusted-issuer", self.issuer, listen=origin.removeprefix("http://"))
        self.wiki.run("config", "set", "sso.issuer", self.issuer)
        self.wiki.run("config", "set", "sso.clientId", "wiki")
        self.wiki.run("config", "set", "sso.groups", "staff=readers, writers=editors")
        self.wiki.run("config", "sso-secret", input=SECRET)

    def tell(self, people=PEOPLE, **options):
        self.file.write_text(json.dumps({"people": people, **options}))


@pytest.fixture
def provider(wiki):
    provider = Provider(wiki)
    yield provider
    if provider.process:
        with provider.process:
            provider.process.kill()


class Visitor:
    """A browser that takes one step at a time."""

    def __init__(self, wiki):
        self.origin = wiki.origin
        self.jars = {}

    def send(self, url, form=None, node=None):
        """Gives the status, and the URL that it leads to or else the text."""
        url = urljoin(self.origin, url)
        parts = urlsplit(url)
        jar = self.jars.setdefault(parts.netloc, {})
        cookies = "; ".join(f"{name}={value}" for name, value in jar.items() if value)
        headers = {"Host": parts.netloc, "Cookie": cookies}
        if form is not None:
            headers["Origin"] = self.origin
        server = http.client.HTTPConnection(urlsplit(node or url).netloc, timeout=PATIENCE_SECONDS)
        method, body = ("GET", None) if form is None else ("POST", urlencode(form))
        server.request(method, f"{parts.path}?{parts.query}", body, headers)
        with server.getresponse() as response:
            for line in response.headers.get_all("Set-Cookie", []):
                jar.update({name: each.value for name, each in SimpleCookie(line).items()})
            location, text = response.getheader("Location"), html.unescape(response.read().decode())
        server.close()
        return response.status, urljoin(url, location) if location else text

    def go_to_provider(self, subject, start="/_sso", **tampered):
        """Gives the URL that the provider sends the browser back to."""
        _, url = self.send(start)
        endpoint, query = url.split("?")
        _, screen = self.send(f"{endpoint}?{urlencode(dict(parse_qsl(query)) | tampered)}")
        _, resumed = self.send(f"{screen}?subject={subject}")
        return self.send(resumed)[1]

    def sign_in(self, subject, **tampered):
        return self.send(self.go_to_provider(subject, **tampered))

    def name(self):
        status, text = self.send("/_profile")
        return re.search("<h1>(.*)</h1>", text)[1] if status == 200 else None


def groups(wiki):
    return {user["name"]: user["groups"] for user in wiki.run("user", "list")}


def open_browser(browse, provider, user=None):
    browser = browse(user)
    browser.context.route(f"{provider.issuer}/**", lambda route: route.continue_())
    return browser


def answer_provider(browser, subject):
    browser.page.get_by_label("Subject").fill(subject)
    browser.page.keyboard.press("Enter")


def test_signing_on_leads_to_an_apps_consent(wiki, provider, browse):
    provider.start()
    wiki.run("config", "set", "sso.label", "<Acme> & Co")
    browser, back = open_browser(browse, provider), f"{wiki.origin}/_health"
    app = browser.context.request.post("/_oauth/register", data={"redirect_uris": [back]}).json()
    request = {
        "response_type": "code",
        "client_id": app["client_id"],
        "redirect_uri": back,
        "code_challenge": "c" * 43,
        "code_challenge_method": "S256",
        "state": "a.b&c",
    }
    browser.page.goto(f"/_oauth/authorize?{urlencode(request)}")
    assert browser.barriers() == []
    browser.press("Sign in with <Acme> & Co")
    answer_provider(browser, "ada")
    browser.press("Allow")
    browser.page.wait_for_url("**/_health?*")
    answer = dict(parse_qsl(urlsplit(browser.page.url).query))
    assert answer["state"] == "a.b&c"
    assert "code" in answer
    assert groups(wiki)["Ada Lovelace"] == ["editors", "readers"]


def test_an_administrator_sets_it_up_and_links_their_own_account(wiki, provider, browse):
    provider.start()
    wiki.run("config", "sso-secret", input="\n")
    browser = open_browser(browse, provider, "admin")
    page = browser.page
    page.get_by_label("New password").fill("only for this test")
    browser.press("Set the password")
    page.wait_for_url("**/_profile?saved")
    page.goto("/_admin/sign-on")
    assert browser.barriers() == []
    page.get_by_label("Client secret").fill(SECRET)
    page.get_by_label("One a line").fill("cn=staff,dc=example=readers\n\nwriters = editors")
    browser.press("Save")
    page.wait_for_url("**/sign-on?saved")
    expect(page.get_by_text("Leave this empty to keep it")).to_be_visible()
    assert wiki.run("config", "get", "sso.groups")[0] == "cn=staff,dc=example=readers"
    for shown in (page.content(), wiki.run("config", "get"), wiki.run("audit")):
        assert "made up" not in str(shown)
    assert "never shown" in wiki.fail("config", "get", "sso.clientSecret")
    assert "never shown" in wiki.fail("config", "set", "sso.clientSecret", "another")

    page.goto("/_profile")
    browser.press("Link this account")
    answer_provider(browser, "ada")
    page.wait_for_url("**/_profile?saved")
    elsewhere = Visitor(wiki)
    elsewhere.sign_in("ada")
    assert elsewhere.name() == "admin"
    assert groups(wiki) == {"admin": ["administrators", "editors"]}

    browser.press("Unlink")
    page.wait_for_url("**/_login")
    assert elsewhere.name() is None
    assert groups(wiki) == {"admin": ["administrators"]}


def test_accounts_and_groups_follow_the_claims(wiki, provider):
    provider.start()
    for subject in ("ada", "mallory", "mail"):
        assert Visitor(wiki).sign_in(subject) == (303, f"{wiki.origin}/")
    status, text = Visitor(wiki).sign_in("stranger")
    assert (status, "no group that this wiki admits" in text) == (403, True)
    assert groups(wiki) == {
        "admin": ["administrators"],
        "Ada Lovelace": ["editors", "readers"],
        "ADMIN 2": ["readers"],
        "Person": ["readers"],
    }

    wiki.run("group", "add", "by-hand")
    wiki.run("user", "join", "Ada Lovelace", "by-hand")
    provider.tell(PEOPLE | {"ada": {"name": "Renamed", "groups": ["staff"]}})
    ada = Visitor(wiki)
    ada.sign_in("ada")
    assert groups(wiki)[ada.name()] == ["by-hand", "readers"]
    assert ada.send("/_profile/password", {"new": "a way around it"})[0] == 403
    assert ada.send("/_admin/sign-on")[0] == 403
    assert ada.send("/_admin/sign-on", {"secret": "mine"})[0] == 403

    wiki.run("user", "join", "Ada Lovelace", "readers")
    provider.tell(PEOPLE | {"ada": {"name": "Renamed", "groups": []}})
    Visitor(wiki).sign_in("ada")
    assert groups(wiki)["Ada Lovelace"] == ["by-hand", "readers"]

    wiki.run("user", "disable", "Ada Lovelace")
    assert ada.name() is None
    assert "disabled" in Visitor(wiki).sign_in("ada")[1]


def test_a_public_client_reads_a_nested_claim_from_the_token_on_another_node(wiki, provider):
    person = {"preferred_username": "kim", "realm": {"roles": ["writers"]}}
    provider.start(people={"kim": person}, claimsInToken=True)
    wiki.run("config", "set", "sso.clientId", "public")
    wiki.run("config", "sso-secret", input="\n")
    wiki.run("config", "set", "sso.groupsClaim", "realm.roles")
    (wiki.root / "other/data").mkdir(parents=True)
    (wiki.root / "other/data/wiki.db").symlink_to(wiki.root / "data/wiki.db")
    other, kim = Wiki(wiki.binary, wiki.root / "other"), Visitor(wiki)
    try:
        node = other.serve("--trusted-issuer", provider.issuer, folder=None)
        back = kim.go_to_provider("kim", "/_sso?next=//elsewhere.example")
        assert kim.send(back, node=node) == (303, f"{wiki.origin}/")
    finally:
        other.stop()
    assert groups(wiki)[kim.name()] == ["editors"]


def test_an_answer_that_does_not_belong_signs_nobody_in(wiki, provider):
    provider.start()

    def refuses(visitor, answer, cause):
        assert answer[0] in (403, 502)
        assert cause in answer[1]
        assert visitor.name() is None

    one, other = Visitor(wiki), Visitor(wiki)
    back = one.go_to_provider("ada")
    refuses(other, other.send(back), "did not begin in this browser")
    own_state = dict(parse_qsl(other.send("/_sso")[1]))["state"]
    refuses(other, other.send(back), "did not begin in this browser")
    refuses(one, one.send(back.replace("iss=http", "iss=https")), "did not begin in this browser")
    refuses(other, other.send(re.sub("state=[^&]*", f"state={own_state}", back)), "invalid_grant")
    for subject, tampered, cause in (
        ("ada", {"nonce": "another"}, "nonce"),
        ("nobody", {}, "access_denied"),
    ):
        visitor = Visitor(wiki)
        refuses(visitor, visitor.sign_in(subject, **tampered), cause)
    provider.tell(publishesOtherKey=True)
    visitor = Visitor(wiki)
    refuses(visitor, visitor.sign_in("ada"), "Signature")
    assert list(groups(wiki)) == ["admin"]


def test_only_the_operator_can_allow_a_private_provider(wiki, provider):
    provider.start()
    with socket.create_server(("127.0.0.1", 0)) as private:
        private.setblocking(False)
        for scheme, cause in (("http", "does not use HTTPS"), ("https", "not a public one")):
            issuer = f"{scheme}://127.0.0.1:{private.getsockname()[1]}"
            wiki.run("config", "set", "sso.issuer", issuer)
            status, text = Visitor(wiki).send("/_sso")
            assert (status, cause in text) == (502, True)
        with pytest.raises(BlockingIOError):
            private.accept()

    admin = Visitor(wiki)
    admin.send(urlsplit(wiki.run("user", "link", "admin")["url"]).path, {})
    assert "None is stored for this issuer" in admin.send("/_admin/sign-on")[1]
    assert "takes a URL" in wiki.fail("config", "set", "sso.issuer", "file:///etc")
    assert "takes pairs" in wiki.fail("config", "set", "sso.groups", "staff")
