//! The checks that every kind of write shares.

use super::Writer;
use crate::access::{Permission, Target};
use crate::{Code, Door, Locator, Opened, Result, path};

pub(crate) const LONGEST_REASON: usize = 500;

impl Door {
    pub(crate) fn require_right(&self, permission: Permission, target: Target) -> Result<()> {
        match self.actor.may_change(permission, target) {
            true => Ok(()),
            false => Code::Forbidden.refuse(format!(
                "That needs the permission {permission} there, which {}",
                if self.actor.is_agent() {
                    "you or your token lack. Tell the person you act for."
                } else {
                    "you lack."
                }
            )),
        }
    }

    /// Only what changes the wiki counts, so this is the last check.
    pub(crate) fn take_write(&self) -> Result<()> {
        let (Some(account), limit) = (
            self.account_id().filter(|_| self.actor.is_agent()),
            self.settings().writes_per_minute,
        ) else {
            return Ok(());
        };
        self.site.shared.write_limits.take(account.to_owned(), limit, limit).map_err(|seconds| {
            self.audit_rate_limit("mcp.writesPerMinute");
            let message = format!("This wiki allows {limit} writes a minute. Nothing was written. Wait {seconds} s and try again.");
            Code::Busy.because(message).with("retryAfter", seconds).into()
        })
    }

    /// The locale and path that a page would have. A path may open with its locale, as URLs do.
    pub(super) fn new_address(
        &self,
        written: &str,
        locale: Option<&str>,
        usual: &str,
    ) -> Result<(String, String)> {
        let locales = &self.settings().locales;
        let named = locale.map(path::fold_locale).filter(|locale| !locale.is_empty());
        let whole = path::checked(written)?;
        let prefixed = whole
            .split_once('/')
            .filter(|(first, _)| named.is_none() && locales.iter().any(|locale| locale == first));
        let (locale, rest) = prefixed.unwrap_or((named.as_deref().unwrap_or(usual), &whole));
        if locale != usual && !locales.iter().any(|known| known == locale) {
            return Code::Invalid
                .refuse(format!("This wiki's locales are: {}.", locales.join(", ")));
        }
        // As its file would be named, so that it keeps its path through an export and an import.
        let mut path = path::checked(rest)?;
        while path::of_file(&path) != path {
            path = path::of_file(&path);
        }
        Ok((locale.to_owned(), path))
    }

    /// Whoever may write at a path learns that it is taken, and by what only if they may read it.
    pub(crate) fn require_free(&self, locale: &str, path: &str) -> Result<()> {
        let view = self.view();
        let Some(page) = view.catalog.at(locale, path) else { return Ok(()) };
        let refusal = Code::Exists
            .because("There is a page at that path. Update it, or choose another path.");
        let page = view.see(page).map(|page| {
            serde_json::json!({
                "id": page.id(), "title": page.title(), "url": self.url(locale, path), "locale": locale, "path": path,
                "updatedAt": crate::time::format(page.updated_at()), "versionId": page.version_id(),
            })
        });
        Err(page.into_iter().fold(refusal, |refusal, page| refusal.with("page", page)).into())
    }
}

impl Writer<'_> {
    /// The page, if the actor may do `permission` to it.
    pub(super) fn open(&self, locator: &Locator, permission: Permission) -> Result<Opened> {
        let opened = self.door.view().locate(locator)?;
        opened.page.require_unlocked()?;
        self.door.require_right(permission, opened.page.page.target())?;
        match opened.page.redirect().filter(|_| self.door.actor.is_agent()) {
            Some(target) => Err(Code::Forbidden
                .because("This page is a redirect, which only a person can change. Name the page that it points at.")
                .with("redirect", target)
                .into()),
            None => Ok(opened),
        }
    }
}

/// As one line.
pub(crate) fn checked_reason(reason: &str) -> Result<String> {
    let words = reason
        .split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty());
    let reason = Vec::from_iter(words).join(" ");
    match reason.chars().count() {
        1..=LONGEST_REASON => Ok(reason),
        _ => Code::Invalid.refuse(format!("Give a reason of 1 to {LONGEST_REASON} characters. People read it in the page's history.")),
    }
}
