//! Keeps secrets from agents and plugins: `[hidden]` stands for each in all that they are given.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::ids::{TOKEN_LENGTH, TOKEN_PREFIX};

pub(crate) const HIDDEN: &str = "[hidden]";
/// `{"typ":"at+jwt"` in Base64.
const ACCESS_TOKEN_START: &str = "eyJ0eXAiOiJhdCtqd3Qi";
const SECRET_NAMES: [&str; 6] = ["PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "KEY"];
const SHORTEST_VARIABLE: usize = 12;
/// Hiding a shorter password would garble ordinary words, and give it away by doing so.
const SHORTEST_PASSWORD: usize = 6;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"{TOKEN_PREFIX}[0-9a-z]{{{TOKEN_LENGTH}}}|{ACCESS_TOKEN_START}[0-9A-Za-z_-]*(?:\.[0-9A-Za-z_-]+){{2}}"
    ))
});
/// Everything from `://` to the last `@` before the URL ends.
static USER_INFO: LazyLock<Regex> = LazyLock::new(|| pattern(r#"://[^\s"`]*@"#));
static PORT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\d+|\$[A-Z_]+|\$\{\w+\}|<\w+>|\{\w+\})[/?#,;)\]>'|<]"));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:\$[A-Z_][A-Z0-9_]*|\$?\{.*\}|\$\(.*\)|<.*>|&lt;.*&gt;|\[.*\]|%[A-Za-z_]+%|%s|\*+|x+|\.+|)$",
    )
});

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

#[derive(Default)]
pub struct Secrets {
    values: Vec<String>,
    finder: Option<AhoCorasick>,
}

impl Secrets {
    /// The server's own secrets: variables named like one, and the database's password.
    pub fn new(
        variables: impl IntoIterator<Item = (String, String)>,
        database_url: Option<&str>,
    ) -> Self {
        let is_secret = |(name, value): &(String, String)| {
            let name = name.to_uppercase();
            let mut words = name.split(|letter: char| !letter.is_alphabetic());
            value.chars().count() >= SHORTEST_VARIABLE
                && words.any(|word| {
                    SECRET_NAMES.iter().any(|end| word.trim_end_matches('S').ends_with(end))
                })
        };
        let mut values: Vec<String> =
            variables.into_iter().filter(is_secret).map(|(_, value)| value).collect();
        if let Some(url) = database_url.and_then(|url| url::Url::parse(url).ok()) {
            let written = url.password().unwrap_or_default();
            let decoded = percent_encoding::percent_decode_str(written).decode_utf8_lossy();
            let in_query =
                url.query_pairs().filter(|(name, _)| name == "password").map(|(_, value)| value);
            let passwords =
                [written.into(), decoded].into_iter().chain(in_query).map(Cow::into_owned);
            let is_public =
                |word: &str| word == url.username() || word == url.path().trim_start_matches('/');
            values.extend(
                passwords.filter(|word| word.len() >= SHORTEST_PASSWORD && !is_public(word)),
            );
        }
        values.sort();
        values.dedup();
        let finder = (!values.is_empty())
            .then(|| AhoCorasick::new(&values).expect("few and small patterns"));
        Self { values, finder }
    }

    /// Changes when the secrets do, and with them the scrubbed text.
    pub(crate) fn fingerprint(&self, salt: &str) -> String {
        hex::encode(Sha256::digest(format!("{salt}\0{}", self.values.join("\0"))))
    }

    /// Where the secrets in `text` are, in order and apart from each other.
    pub(crate) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let own = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(text));
        let mut found: Vec<_> = own.map(|found| found.range()).collect();
        found.extend(TOKEN.find_iter(text).map(|found| found.range()));
        for urls in USER_INFO.find_iter(text) {
            let mut start = urls.start();
            for url in urls.as_str().split("://") {
                let password =
                    password_in(url).filter(|at| !text[start + at.end..].starts_with("@sha256:"));
                found.extend(password.map(|at| start + at.start..start + at.end));
                start += url.len() + "://".len();
            }
        }
        found.sort_by_key(|range| range.start);
        found.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        found
    }

    pub fn scrub<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let found = self.find(text);
        if found.is_empty() {
            return text.into();
        }
        let (mut scrubbed, mut from) = (String::with_capacity(text.len()), 0);
        for secret in found {
            scrubbed.extend([&text[from..secret.start], HIDDEN]);
            from = secret.end;
        }
        (scrubbed + &text[from..]).into()
    }

    pub(crate) fn scrub_string(&self, text: String) -> String {
        match self.scrub(&text) {
            Cow::Owned(scrubbed) => scrubbed,
            Cow::Borrowed(_) => text,
        }
    }

    pub(crate) fn scrub_json(&self, value: Value) -> Value {
        match value {
            Value::String(text) => self.scrub_string(text).into(),
            Value::Number(number) if !self.find(&number.to_string()).is_empty() => HIDDEN.into(),
            Value::Array(items) => items.into_iter().map(|item| self.scrub_json(item)).collect(),
            Value::Object(pairs) => pairs
                .into_iter()
                .map(|(name, value)| (self.scrub_string(name), self.scrub_json(value)))
                .collect(),
            other => other,
        }
    }
}

/// The password in what follows a URL's `://`. People paste them without escaping anything.
fn password_in(url: &str) -> Option<Range<usize>> {
    let (user, rest) = url.split_once(':')?;
    if user.contains(['/', '?', '#', '[', ']', ')', ',']) || PORT.is_match(rest) {
        return None;
    }
    // The host starts after the last `@` before the path, which starts after the first `@`.
    let first = rest.find('@')?;
    let authority = rest[first..]
        .find(['/', ')', ']', '>', ',', '\''])
        .map_or(rest, |end| &rest[..first + end]);
    let password = &rest[..authority.rfind('@')?];
    // `ssh://git@host:team/repo@v1` has a path there.
    let is_path = user.contains('@') && password.contains('/');
    (!is_path && !PLACEHOLDER.is_match(password))
        .then(|| user.len() + 1..user.len() + 1 + password.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_in_urls_are_hidden() {
        for url in [
            "postgres://app:{}@db/x?a=b@c",
            "redis://:{}@cache:6379",
            "[a](https://me:{}@a.example),amqp://you:{}@b.example",
            "'smtp://me:{}@mail','me@example.com'",
        ] {
            for password in ["hunter2", "p@ss:w0rd", "a/b+c==", "123456", "$ecret#1", "pä)ß"] {
                let scrubbed = Secrets::default().scrub(&url.replace("{}", password)).into_owned();
                assert_eq!(scrubbed, url.replace("{}", HIDDEN));
            }
        }
    }

    #[test]
    fn what_only_looks_like_a_password_stays() {
        for text in [
            "https://me:${KEY}@host https://me:<password>@host https://me:$PASS@host https://me:[hidden]@host",
            "http://host:8080/@scope/name http://host:80?to=me@example.com https://host/a:b@c",
            "ssh://git@host:team/repo@v1 docker://alpine:3.14@sha256:abc http://[::1]:80/@x",
        ] {
            assert_eq!(Secrets::default().scrub(text), text);
        }
    }

    #[test]
    fn the_servers_own_secrets_and_tokens_are_hidden() {
        let variables = [
            ("PGPASSWORD", "first-long-value"),
            ("api_keys", "long-value-second"),
            ("SHORT_TOKEN", "too-short"),
            ("KEYBOARD", "not-named-like-one"),
        ];
        let variables = variables.map(|(name, value)| (name.to_owned(), value.to_owned()));
        let secrets = Secrets::new(variables, Some("postgres://wiki:open%20sesame@db/wiki"));
        let text = format!(
            "first-long-value-second, open sesame, {}, too-short not-named-like-one",
            crate::ids::new_token()
        );
        assert_eq!(
            secrets.scrub(&text),
            "[hidden], [hidden], [hidden], too-short not-named-like-one"
        );
    }
}
