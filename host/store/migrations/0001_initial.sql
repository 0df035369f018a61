-- SQLite and PostgreSQL both run this; only BLOB is respelled for the latter.
-- Flags are 0 or 1, times are milliseconds since 1970, and lists are JSON.

-- Tells a search index built from this database from any other.
CREATE TABLE instance (
    id TEXT NOT NULL,
    -- Signs OAuth access tokens, and derives refresh tokens.
    signing_key TEXT NOT NULL,
    -- Of the first site, when a server last started.
    origin TEXT,
    -- No id is given twice, since a node may still hold what it knew of a removed site.
    last_site_id BIGINT NOT NULL
);

CREATE TABLE sites (
    id BIGINT PRIMARY KEY,
    -- Empty for the first site, which answers on loopback names and the public URL.
    host TEXT NOT NULL UNIQUE,
    -- The position of the last row in `changes`.
    content_counter BIGINT NOT NULL,
    -- Rises with every change of people, tokens, rules, settings and plugins.
    access_counter BIGINT NOT NULL,
    page_count BIGINT NOT NULL,
    has_had_tokens BIGINT NOT NULL
);

CREATE TABLE settings (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (site_id, name)
);

-- A plugin without a row has the defaults.
CREATE TABLE plugin_settings (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    plugin TEXT NOT NULL,
    -- A JSON object: its switch, configuration, budget and confinement.
    settings TEXT NOT NULL,
    PRIMARY KEY (site_id, plugin)
);

CREATE TABLE plugin_releases (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    plugin TEXT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- 'waiting' for approval, 'serving', or 'kept' to go back to.
    standing TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    manifest TEXT NOT NULL,
    -- What its tools' names start with on this site.
    prefix TEXT NOT NULL,
    added_by TEXT NOT NULL,
    added_at BIGINT NOT NULL,
    component BLOB NOT NULL,
    PRIMARY KEY (site_id, plugin, ordinal)
);

CREATE TABLE plugin_logs (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    plugin TEXT NOT NULL,
    ordinal BIGINT NOT NULL,
    at BIGINT NOT NULL,
    tool TEXT NOT NULL,
    level TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (site_id, plugin, ordinal)
);

CREATE TABLE tool_calls (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    -- Since 1970, in UTC.
    day BIGINT NOT NULL,
    plugin TEXT NOT NULL,
    tool TEXT NOT NULL,
    calls BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (site_id, day, plugin, tool)
);

CREATE TABLE accounts (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    password_hash TEXT,
    manages_system BIGINT NOT NULL,
    disabled BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (site_id, name)
);

-- Who an account is to an OpenID Connect provider.
CREATE TABLE identities (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    -- Those that the provider gave it last, which its next sign-in may take away.
    granted_groups TEXT NOT NULL,
    PRIMARY KEY (site_id, issuer, subject)
);

CREATE TABLE access_groups (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    name TEXT NOT NULL,
    permissions TEXT NOT NULL,
    PRIMARY KEY (site_id, name)
);

CREATE TABLE memberships (
    site_id BIGINT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    group_name TEXT NOT NULL,
    PRIMARY KEY (site_id, account_id, group_name),
    FOREIGN KEY (site_id, group_name) REFERENCES access_groups (site_id, name) ON DELETE CASCADE
);

CREATE TABLE rules (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    group_name TEXT NOT NULL,
    allows BIGINT NOT NULL,
    permissions TEXT NOT NULL,
    -- 'prefix', 'exact' or 'tag'.
    matches TEXT NOT NULL,
    pattern TEXT NOT NULL,
    locales TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    FOREIGN KEY (site_id, group_name) REFERENCES access_groups (site_id, name) ON DELETE CASCADE
);

CREATE TABLE oauth_clients (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    -- Random, or the URL of its metadata document.
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    -- The address that it was registered or last fetched for, and when.
    address TEXT NOT NULL,
    registered_at BIGINT NOT NULL,
    -- When it last had a grant, or was about to get one.
    wanted_at BIGINT NOT NULL,
    PRIMARY KEY (site_id, id)
);

CREATE TABLE tokens (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    name TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    paths TEXT NOT NULL,
    write_paths TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    last_used_at BIGINT,
    -- Set for a grant, which is a token that a consent screen made.
    client_id TEXT,
    FOREIGN KEY (site_id, client_id) REFERENCES oauth_clients (site_id, id) ON DELETE CASCADE
);

CREATE TABLE refresh_tokens (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    secret_hash TEXT PRIMARY KEY,
    token_id TEXT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    used_at BIGINT
);

CREATE INDEX refresh_tokens_by_grant ON refresh_tokens (token_id);

-- Every secret that is good for a short while or a single use.
CREATE TABLE tickets (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    secret_hash TEXT PRIMARY KEY,
    -- 'session', 'link', 'consent' or 'code'.
    kind TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    -- JSON, by the kind.
    details TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- What a plugin keeps for one token.
CREATE TABLE plugin_state (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    plugin TEXT NOT NULL,
    token_id TEXT NOT NULL REFERENCES tokens (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (token_id, plugin, name)
);

-- A folder that pages were imported from.
CREATE TABLE sources (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    folder TEXT NOT NULL,
    -- The path in the wiki that it was imported into.
    mount TEXT NOT NULL,
    -- The locale of files outside the locale folders.
    locale TEXT NOT NULL,
    locale_folders TEXT NOT NULL,
    -- What its root links start with that its paths do not.
    link_prefix TEXT NOT NULL,
    -- A Wiki.js export, in which every file that is no page is an attachment.
    is_wikijs BIGINT NOT NULL,
    -- Whether it is the folder of the site's remote.
    is_synced BIGINT NOT NULL,
    UNIQUE (site_id, mount)
);

CREATE TABLE pages (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    -- Dense within a site, and never shown: it would count the pages that a reader cannot see.
    number BIGINT NOT NULL,
    id TEXT NOT NULL,
    locale TEXT NOT NULL,
    path TEXT NOT NULL,
    version_id TEXT NOT NULL,
    password_hash TEXT,
    source_id TEXT REFERENCES sources (id),
    -- Where its file lay in the tree, which its relative links start from; empty without one.
    place TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- Set while it is in the recycle bin.
    deleted_at BIGINT,
    PRIMARY KEY (site_id, number),
    UNIQUE (site_id, id)
);
CREATE UNIQUE INDEX pages_by_path ON pages (site_id, locale, path) WHERE deleted_at IS NULL;

CREATE TABLE versions (
    site_id BIGINT NOT NULL,
    id TEXT NOT NULL,
    page_number BIGINT NOT NULL,
    -- Counts a page's versions from 1.
    ordinal BIGINT NOT NULL,
    locale TEXT NOT NULL,
    path TEXT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    icon TEXT NOT NULL,
    icon_color TEXT NOT NULL,
    tags TEXT NOT NULL,
    properties TEXT NOT NULL,
    draft BIGINT NOT NULL,
    protected BIGINT NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    -- 'web', 'mcp', 'import' or 'cli'.
    via TEXT NOT NULL,
    token_name TEXT NOT NULL,
    plugin TEXT NOT NULL,
    -- Who let it go live, if it was a proposal.
    reviewer TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- The large columns come last, so that SQLite reads the others without touching them.
    outline TEXT NOT NULL,
    front_matter BLOB NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (site_id, id),
    UNIQUE (site_id, page_number, ordinal),
    FOREIGN KEY (site_id, page_number) REFERENCES pages (site_id, number) ON DELETE CASCADE
);

CREATE INDEX versions_by_agents ON versions (site_id, created_at) WHERE via = 'mcp';

-- Who has a page open in the editor.
CREATE TABLE leases (
    site_id BIGINT NOT NULL,
    page_number BIGINT NOT NULL,
    author TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (site_id, page_number, author),
    FOREIGN KEY (site_id, page_number) REFERENCES pages (site_id, number) ON DELETE CASCADE
);

-- The links of each page's current version, as written. Where one leads depends on who asks.
CREATE TABLE links (
    site_id BIGINT NOT NULL,
    page_number BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- 'url', 'wiki' or 'include'.
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    label TEXT,
    -- The last segment of the target and of the label, by which backlinks are looked up.
    target_name TEXT NOT NULL,
    label_name TEXT,
    PRIMARY KEY (site_id, page_number, ordinal),
    FOREIGN KEY (site_id, page_number) REFERENCES pages (site_id, number) ON DELETE CASCADE
);
CREATE INDEX links_by_target ON links (site_id, target_name);
CREATE INDEX links_by_label ON links (site_id, label_name) WHERE label_name IS NOT NULL;

CREATE TABLE assets (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    path TEXT NOT NULL,
    -- The `target_name` of links to it.
    name TEXT NOT NULL,
    media_type TEXT NOT NULL,
    size BIGINT NOT NULL,
    author TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (site_id, path)
);

-- Each file as it was last imported or exported, and the page or asset that it stands for.
CREATE TABLE source_files (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    source_id TEXT NOT NULL REFERENCES sources (id),
    file TEXT NOT NULL,
    hash TEXT NOT NULL,
    -- Where it was put. A page that is elsewhere now was moved in the wiki. An asset has no locale.
    locale TEXT NOT NULL,
    place TEXT NOT NULL,
    path TEXT NOT NULL,
    page_number BIGINT,
    -- Set once the file is deleted, so that its page can return with it.
    gone BIGINT NOT NULL,
    -- The text that both sides' changes start from: a version's, or else its own.
    base_version TEXT,
    base_text BLOB NULL,
    -- The file's text, while it cannot be merged with the page's.
    conflict BLOB NULL,
    -- The file itself, if it was converted to Markdown.
    original BLOB NULL,
    PRIMARY KEY (source_id, file)
);

CREATE INDEX source_files_by_page ON source_files (source_id, page_number, path);
CREATE INDEX source_files_in_conflict ON source_files (site_id) WHERE conflict IS NOT NULL;

-- The git repository that a site stays in step with. A node's clone of it is only a cache.
CREATE TABLE remotes (
    site_id BIGINT PRIMARY KEY REFERENCES sites (id),
    id TEXT NOT NULL,
    url TEXT NOT NULL,
    branch TEXT NOT NULL,
    push_branch TEXT NOT NULL,
    folder TEXT NOT NULL,
    -- Signs push notifications.
    secret TEXT NOT NULL,
    -- Commits: the branch's that the wiki holds, its last that the push branch holds, and the push
    -- branch's own last.
    pulled TEXT,
    merged TEXT,
    pushed TEXT,
    pulled_at BIGINT,
    pushed_at BIGINT,
    checked_at BIGINT,
    -- What stopped the last round.
    problem TEXT,
    -- Whether the branch no longer holds `pulled`, and whether someone has said to take it anyway.
    is_rewritten BIGINT NOT NULL,
    takes_rewritten BIGINT NOT NULL,
    notes TEXT NOT NULL,
    due_at BIGINT,
    -- The round that is running, on whichever node.
    claim TEXT NOT NULL,
    claimed_until BIGINT NOT NULL
);

-- Each change made in the wiki that the remote's branch does not hold yet.
CREATE TABLE outbox (
    site_id BIGINT NOT NULL REFERENCES remotes (site_id) ON DELETE CASCADE,
    ordinal BIGINT NOT NULL,
    -- The rows of one transaction share it, and make one commit.
    batch TEXT NOT NULL,
    -- The release that it was part of.
    occasion TEXT NOT NULL,
    -- An asset has neither, and a deletion no version.
    page_number BIGINT,
    version_id TEXT,
    locale TEXT NOT NULL,
    place TEXT NOT NULL,
    path TEXT NOT NULL,
    author TEXT NOT NULL,
    message TEXT NOT NULL,
    at BIGINT NOT NULL,
    -- An upload from the editor, whose page may yet be saved as a draft.
    needs_link BIGINT NOT NULL,
    -- Its file's name before and after; set when `is_named` is.
    is_named BIGINT NOT NULL,
    old_file TEXT,
    file TEXT,
    is_pushed BIGINT NOT NULL,
    -- Set when a later change has cancelled it. It is kept for a while, in case an older commit of
    -- the push branch is merged.
    cancelled_at BIGINT,
    -- The version's text with what the branch has changed since, once it has.
    rebased BLOB NULL,
    PRIMARY KEY (site_id, ordinal)
);

CREATE TABLE releases (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    -- 'open', 'scheduled' or 'published'.
    standing TEXT NOT NULL,
    -- Random, since a count would tell of items that someone may not read.
    version TEXT NOT NULL,
    approved_by TEXT,
    -- When it is to go out, or went out, and as which account and token.
    publish_at BIGINT,
    publisher_id TEXT,
    publisher_token TEXT,
    -- What stopped it when it was due.
    problem TEXT,
    created_at BIGINT NOT NULL
);

CREATE INDEX releases_by_due_time ON releases (publish_at) WHERE standing = 'scheduled';

-- A change that is not live: a suggestion, or an item of a release.
CREATE TABLE proposals (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    release_id TEXT REFERENCES releases (id) ON DELETE CASCADE,
    -- A new page has neither, until it is published.
    page_number BIGINT,
    base_version TEXT,
    locale TEXT NOT NULL,
    path TEXT NOT NULL,
    -- 'open', 'accepted' or 'declined'.
    standing TEXT NOT NULL,
    account_id TEXT NOT NULL REFERENCES accounts (id),
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    via TEXT NOT NULL,
    token_name TEXT NOT NULL,
    plugin TEXT NOT NULL,
    -- Changes with its text, so that what is accepted is what was looked at.
    version TEXT NOT NULL,
    updated_at BIGINT NOT NULL,
    -- The whole file as it would be.
    file BLOB NOT NULL,
    FOREIGN KEY (site_id, page_number) REFERENCES pages (site_id, number) ON DELETE CASCADE
);

CREATE INDEX proposals_by_release ON proposals (site_id, release_id, standing);

CREATE TABLE comments (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    page_number BIGINT NOT NULL,
    -- It is shown to those who could read the page as it was then.
    version_id TEXT NOT NULL,
    parent_id TEXT,
    author TEXT NOT NULL,
    via TEXT NOT NULL,
    content TEXT NOT NULL,
    quotes TEXT NOT NULL,
    resolved_by TEXT,
    created_at BIGINT NOT NULL,
    FOREIGN KEY (site_id, page_number) REFERENCES pages (site_id, number) ON DELETE CASCADE
);

CREATE INDEX comments_by_page ON comments (site_id, page_number, created_at);

CREATE TABLE terms (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    id TEXT PRIMARY KEY,
    locale TEXT NOT NULL,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    aliases TEXT NOT NULL,
    category TEXT NOT NULL,
    -- Other terms' ids.
    related TEXT NOT NULL,
    page_id TEXT,
    updated_at BIGINT NOT NULL
);

-- Each term's name and aliases, folded.
CREATE TABLE term_names (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    locale TEXT NOT NULL,
    name TEXT NOT NULL,
    term_id TEXT NOT NULL REFERENCES terms (id) ON DELETE CASCADE,
    PRIMARY KEY (site_id, locale, name)
);

-- What inboxes and webhooks tell of. Who is told is worked out when they ask.
CREATE TABLE events (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    ordinal BIGINT NOT NULL,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    page_number BIGINT,
    version_id TEXT,
    -- The id of the proposal or release that it is about.
    subject TEXT NOT NULL,
    -- The account that it is meant for, if for one alone.
    recipient TEXT,
    actor TEXT NOT NULL,
    via TEXT NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (site_id, ordinal)
);

CREATE TABLE watches (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    account_id TEXT NOT NULL REFERENCES accounts (id),
    -- 'page:' and an id, 'folder:' and a path, or 'inbox' for how far that has been read.
    subject TEXT NOT NULL,
    -- The last event before it.
    since BIGINT NOT NULL,
    PRIMARY KEY (account_id, subject)
);

CREATE TABLE webhooks (
    site_id BIGINT NOT NULL,
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    secret TEXT NOT NULL,
    -- It is told what this group may read.
    group_name TEXT NOT NULL,
    -- The last event that is done with, and the tries at the next.
    done BIGINT NOT NULL,
    attempts BIGINT NOT NULL,
    next_try_at BIGINT NOT NULL,
    last_error TEXT,
    FOREIGN KEY (site_id, group_name) REFERENCES access_groups (site_id, name) ON DELETE CASCADE
);

-- What caches and search indexes follow. A row that names nothing is a change of a source.
CREATE TABLE changes (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    position BIGINT NOT NULL,
    page_number BIGINT,
    asset_path TEXT,
    -- Also tells this change from the one that a copy of the database gave the same position.
    at BIGINT NOT NULL,
    PRIMARY KEY (site_id, position)
);

CREATE TABLE audit (
    site_id BIGINT NOT NULL REFERENCES sites (id),
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX audit_by_time ON audit (site_id, at);
