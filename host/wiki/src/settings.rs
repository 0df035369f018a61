//! A site's settings: their names, defaults and valid values.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::access::parse_name;
use crate::plugins::Capability;
use crate::sso::{self, ClientSecret};
use crate::{Code, Result, path};

macro_rules! settings {
    ($($(#[$note:meta])* $key:literal => $field:ident: $type:ty = $default:expr,)*) => {
        #[derive(Debug, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Settings {
            $($(#[$note])* #[serde(rename = $key)] pub $field: $type,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

settings! {
    "audit.calls" => audit_calls: bool = false,
    /// Older rows are deleted. 0 keeps them all.
    "audit.keepDays" => audit_keep_days: u32 = 730,
    "auth.allowPersonalTokens" => allow_personal_tokens: bool = true,
    "features.backlinks" => backlinks: bool = true,
    "features.browse" => browse: bool = true,
    "features.comments" => comments: bool = true,
    "features.glossary" => glossary: bool = true,
    "features.lastEditor" => last_editor: bool = true,
    /// An anonymous caller is the `guests` group, which can read nothing until it is given rules.
    "mcp.allowAnonymous" => allow_anonymous: bool = false,
    /// Stops other web pages from using a visitor's browser. It does not stop any other client.
    "mcp.allowedOrigins" => allowed_origins: Vec<String> =
        ["https://claude.ai", "https://claude.com", "https://chatgpt.com"].map(String::from).into(),
    "mcp.blockedCapabilities" => blocked_capabilities: Vec<Capability> = Vec::new(),
    "mcp.enabled" => mcp_enabled: bool = true,
    "mcp.guidelinesPath" => guidelines_path: String = String::new(),
    /// Clients cut larger answers, or spill them into files.
    "mcp.maxResultChars" => max_result_chars: u32 = 24_000,
    "mcp.newPagePublishState" => new_page_publish_state: String = "published".to_owned(),
    /// Each node counts for itself. 0 lifts the limit, here and in the next two.
    "mcp.rateLimitBurst" => rate_limit_burst: u32 = 60,
    "mcp.rateLimitPerMinute" => rate_limit_per_minute: u32 = 300,
    "mcp.writesPerMinute" => writes_per_minute: u32 = 30,
    "mcp.showAiBadge" => show_ai_badge: bool = true,
    /// Off for a host that has no way out: such clients then register instead.
    "oauth.fetchClientMetadata" => fetch_client_metadata: bool = true,
    "releases.frozen" => releases_frozen: bool = false,
    "releases.requireApproval" => releases_require_approval: bool = false,
    "site.description" => description: String = String::new(),
    /// The first is the primary one.
    "site.locales" => locales: Vec<String> = vec!["en".to_owned()],
    "site.title" => title: String = String::new(),
    "sso.clientId" => sso_client_id: String = String::new(),
    /// Left out of `all`, so that nothing which lists, gets or sets a setting can reach it.
    #[serde(skip_serializing)]
    "sso.clientSecret" => sso_client_secret: ClientSecret = ClientSecret::default(),
    /// Each is `VALUE=GROUP`. Only someone whom one of them matches gets an account.
    "sso.groups" => sso_groups: Vec<String> = Vec::new(),
    "sso.groupsClaim" => sso_groups_claim: String = "groups".to_owned(),
    "sso.issuer" => sso_issuer: String = String::new(),
    "sso.label" => sso_label: String = "single sign-on".to_owned(),
    /// Asked for beside `openid`.
    "sso.scopes" => sso_scopes: Vec<String> = vec!["profile".to_owned()],
    /// With 0, a round runs only when someone or a push notification asks for one.
    "sync.pollSeconds" => sync_poll_seconds: u32 = 60,
}

/// Below this, not even one page's fields are sure to fit.
const SMALLEST_RESULT: u32 = 1000;
const LONGEST_TEXT: usize = 500;

impl Settings {
    pub(crate) fn from_rows(rows: Vec<(String, String)>) -> Result<Self> {
        let pairs = rows.into_iter().map(|(name, value)| Ok((name, serde_json::from_str(&value)?)));
        Ok(serde_json::from_value(Value::Object(pairs.collect::<Result<_>>()?))?)
    }

    pub fn primary_locale(&self) -> &str {
        self.locales.first().map_or("en", String::as_str)
    }

    /// Whether `features.NAME` is on. An unknown feature is off.
    pub fn has_feature(&self, name: &str) -> bool {
        match name {
            "backlinks" => self.backlinks,
            "browse" => self.browse,
            "comments" => self.comments,
            "glossary" => self.glossary,
            _ => false,
        }
    }

    pub fn all(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(all)) => all,
            _ => unreachable!("settings are a struct of plain values"),
        }
    }

    pub fn get(&self, key: &str) -> Result<Value> {
        if key == sso::SECRET_SETTING {
            return Code::Invalid.refuse("The client secret is never shown. `wikicell config sso-secret` reads a new one from stdin.");
        }
        let mut all = self.all();
        all.shift_remove(key).map(Ok).unwrap_or_else(|| {
            let keys: Vec<_> = all.keys().map(String::as_str).collect();
            Code::Invalid.refuse(format!(
                "There is no setting {key:?}. The settings are: {}.",
                keys.join(", ")
            ))
        })
    }

    /// Reads a value as a person types it: a list is comma-separated, or JSON.
    pub(crate) fn parse(key: &str, text: &str) -> Result<Value> {
        let expected =
            |what: &str| Code::Invalid.refuse(format!("{key} takes {what}, not {text:?}."));
        let text = text.trim();
        match (key, Self::default().get(key)?) {
            ("mcp.maxResultChars", _) => match text.parse::<u32>() {
                Ok(size @ SMALLEST_RESULT..) => Ok(size.into()),
                _ => expected(&format!("a whole number of {SMALLEST_RESULT} or more")),
            },
            ("mcp.newPagePublishState", _) if !matches!(text, "published" | "draft") => {
                expected("published or draft")
            }
            ("sso.issuer", _) if !text.is_empty() && !sso::is_issuer(text) => {
                expected("a URL such as https://id.example.com, with no query or password")
            }
            (_, Value::Bool(_)) => text
                .parse::<bool>()
                .map_or_else(|_| expected("true or false"), |flag| Ok(flag.into())),
            (_, Value::Number(_)) => text.parse::<u32>().map_or_else(
                |_| expected("a whole number of 0 or more"),
                |number| Ok(number.into()),
            ),
            (_, Value::Array(_)) => {
                let split = || {
                    text.split(',')
                        .map(str::trim)
                        .filter(|item| !item.is_empty())
                        .map(String::from)
                        .collect()
                };
                let mut items = Vec::new();
                for item in serde_json::from_str::<Vec<String>>(text).unwrap_or_else(|_| split()) {
                    let item = list_item(key, &item)?;
                    if !items.contains(&item) {
                        items.push(item);
                    }
                }
                if key == "site.locales" && items.is_empty() {
                    expected("at least one locale")
                } else {
                    Ok(items.into())
                }
            }
            _ if text.chars().count() > LONGEST_TEXT || text.contains(char::is_control) => {
                Code::Invalid
                    .refuse(format!("{key} takes one line of at most {LONGEST_TEXT} characters."))
            }
            _ => Ok(text.into()),
        }
    }
}

fn list_item(key: &str, item: &str) -> Result<String> {
    match key {
        "sso.groups" => match sso::mapping(item) {
    Some((value, group)) => Ok(format!("{value}={group}")),
    None => Code::Invalid.refuse(format!("{key} takes pairs such as staff=readers, not {item:?}. If a value has commas, give the list as JSON.")),
},
"sso.scopes" if !item.is_empty() && item.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(item.to_owned()),
"sso.scopes" => Code::Invalid.refuse(format!("{key} takes words parted by commas, not {item:?}.")),
"site.locales" => path::locale(item),
        "mcp.blockedCapabilities" => Ok(parse_name::<Capability>("capability", item)?.to_string()),
        _ => match url::Url::parse(item) {
            Ok(url) if url.has_host() && matches!(url.path(), "" | "/") => Ok(format!(
                "{}://{}",
                url.scheme(),
                &url[url::Position::BeforeHost..url::Position::AfterPort]
            )),
            _ => Code::Invalid
                .refuse(format!("{key} takes origins such as https://example.com, not {item:?}.")),
        },
    }
}
