//! Assistants: whether they can connect, what bounds them, and what they have done.

use askama::Template;
use wikicell_wiki::oauth::{Client, ClientUse};
use wikicell_wiki::{Group, Permission, Right, Seen, SitePermission, ToolUse, Version, time};

use super::settings::{Keys, SettingsForm};
use crate::account::SetUp;
use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, saved};
use crate::review::Queue;
use crate::visit::{Visit, Visitor};

const DAYS: i64 = 7;
const MOST_CONTRIBUTIONS: usize = 100;
const MOST_CLIENTS: usize = 100;

const ACCESS: Keys = &[
    ("mcp.enabled", "Let assistants connect", ""),
    (
        "auth.allowPersonalTokens",
        "Let people make tokens and connect apps",
        "Off, the existing ones stop working too.",
    ),
    (
        "mcp.allowAnonymous",
        "Let assistants in without a token",
        "Anyone who can reach this wiki can then read all that the group guests may.",
    ),
    (
        "oauth.fetchClientMetadata",
        "Fetch apps' metadata documents",
        "Switch it off if this server cannot reach the internet.",
    ),
    (
        "mcp.guidelinesPath",
        "Guidelines page",
        "The path of a page that every assistant is told to follow.",
    ),
    ("mcp.allowedOrigins", "Web origins that may call the endpoint", ""),
];
const SAFETY: Keys = &[
    ("mcp.showAiBadge", "Mark assistants' edits with a badge", ""),
    (
        "audit.calls",
        "Audit every call, reads too",
        "Writes, and calls to installed plugins, always are.",
    ),
    ("mcp.newPagePublishState", "Pages that assistants create are", ""),
    (
        "mcp.writesPerMinute",
        "Writes a minute, for each person",
        "0 lifts this limit and the next two.",
    ),
    ("mcp.rateLimitPerMinute", "Requests a minute", ""),
    ("mcp.rateLimitBurst", "Requests at once", ""),
    ("mcp.maxResultChars", "Characters in an answer", ""),
    (
        "mcp.blockedCapabilities",
        "Capabilities that no plugin may use",
        "Such as destructive, edit.",
    ),
];

#[derive(Template)]
#[template(path = "admin/mcp.html")]
struct Assistants<'a> {
    visit: &'a Visitor,
    may_change: bool,
    /// Each with whether it is met.
    prerequisites: [(bool, &'static str); 4],
    groups: Vec<Group>,
    set_up: SetUp,
    contributions: Vec<(Seen, Version)>,
    waiting: Queue<'a>,
    uses: Vec<ToolUse>,
    clients: Vec<ClientUse>,
    forms: [SettingsForm; 2],
}

pub(super) async fn show(visit: Visit) -> Result {
    let (admin, settings) = (visit.viewer()?, visit.door.settings());
    let mut groups = admin.groups().await?;
    groups.retain(|group| group.permissions.contains(&SitePermission::UseMcp));
    let screen = Assistants {
        visit: &visit,
        may_change: admin.has(Right::Site),
        prerequisites: [
            (settings.mcp_enabled, "Assistants may connect"),
            (settings.allow_personal_tokens, "People may make tokens and connect apps"),
            (groups.iter().any(|group| group.members > 0), "Someone has the permission use:mcp"),
            (
                visit.entrance.origin().starts_with("https:"),
                "The wiki has an https address (--public-url), which claude.ai and ChatGPT need",
            ),
        ],
        groups,
        set_up: SetUp::new(&visit, None),
        contributions: visit
            .door
            .reader()?
            .contributions(time::now() - DAYS * time::DAY, MOST_CONTRIBUTIONS)
            .await?,
        waiting: Queue::new(&visit, |proposal| proposal.via == "mcp").await?,
        uses: admin.tool_use(DAYS).await?,
        clients: admin.clients().await?,
        forms: [
            SettingsForm::new(&admin, "Access", ACCESS).await?,
            SettingsForm::new(&admin, "Safety and display", SAFETY).await?,
        ],
    };
    visit.admin_screen("Assistants", &screen)
}

pub(super) async fn remove_client(visit: Visit, fields: Fields) -> Result {
    visit.admin()?.remove_client(fields.get("id")).await?;
    saved("/_admin/mcp")
}
