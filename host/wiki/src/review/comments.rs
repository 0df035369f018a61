//! A page's discussion. A comment is plain text, and may quote passages of the page.

use std::collections::HashMap;

use serde_json::json;
use wikicell_store::{CommentRow, Db, EventRow};

use super::plain;
use crate::ids::new_id;
use crate::write::Writer;
use crate::{Code, Door, Locator, Permission, Reader, Result, Scope, Seen, time};

const LONGEST: usize = 10_000;
const MOST_QUOTES: usize = 10;
const LONGEST_QUOTE: usize = 1000;
const MOST_PER_PAGE: usize = 2000;
/// One every five seconds.
const PER_MINUTE: u32 = 12;

pub struct Comment {
    pub id: String,
    /// The comment that it answers.
    pub parent: Option<String>,
    pub author: String,
    pub via: String,
    pub content: String,
    pub quotes: Vec<Quote>,
    pub resolved_by: Option<String>,
    pub created_at: i64,
}

pub struct Quote {
    pub text: String,
    /// The anchor of its passage, which is empty before the first heading. `None` once it has gone.
    pub section: Option<String>,
}

/// What readers see of a page: each passage's anchor, and its words with single spaces.
struct Passages(Vec<(String, String)>);

impl Passages {
    fn of(source: &str, markup: crate::Markup) -> Self {
        Self(
            markup
                .analyse(source)
                .passages
                .into_iter()
                .map(|passage| (passage.anchor, spaced(&passage.text)))
                .collect(),
        )
    }

    fn find(&self, quote: &str) -> Option<String> {
        self.0.iter().find(|(_, text)| text.contains(quote)).map(|(anchor, _)| anchor.clone())
    }
}

fn spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

impl Door {
    /// Each comment, the oldest first, followed by its replies.
    pub async fn comments(&self, page: &Seen) -> Result<Vec<Comment>> {
        self.require(Scope::CommentsRead)?;
        let rows = self.comment_rows(page, &mut self.site.db().await?).await?;
        let passages = if rows.iter().any(|row| row.quotes != "[]") {
            self.passages(page).await?
        } else {
            Passages(Vec::new())
        };
        let order: HashMap<String, usize> =
            rows.iter().map(|row| row.id.clone()).zip(0..).collect();
        let mut comments = rows
            .into_iter()
            .map(|row| self.describe_comment(row, &passages))
            .collect::<Result<Vec<_>>>()?;
        comments.sort_by_key(|comment| {
            order.get(comment.parent.as_ref().unwrap_or(&comment.id)).copied()
        });
        Ok(comments)
    }

    pub async fn post_comment(
        &self,
        locator: &Locator<'_>,
        content: &str,
        quotes: &[String],
        parent: Option<&str>,
    ) -> Result<(Seen, Comment)> {
        self.require(Scope::CommentsWrite)?;
        let (account, page) = (self.require_account()?, self.view().locate(locator)?.page);
        self.require_comments(&page)?;
        self.require_right(Permission::WriteComments, page.page.target())?;
        let content = wikicell_markdown::unify_endings(&plain(content)).into_owned();
        if !(1..=LONGEST).contains(&content.chars().count())
            || quotes.len() > MOST_QUOTES
            || quotes.iter().any(|quote| quote.chars().count() > LONGEST_QUOTE)
        {
            return Code::Invalid.refuse(format!("A comment has 1 to {LONGEST} characters, and up to {MOST_QUOTES} quotes of {LONGEST_QUOTE}."));
        }
        let passages =
            if quotes.is_empty() { Passages(Vec::new()) } else { self.passages(&page).await? };
        let mut found = Vec::new();
        for (at, quote) in quotes.iter().enumerate() {
            // Agents copy from the source, markup and all.
            let readings = [
                spaced(&plain(quote)),
                spaced(
                    &Vec::from_iter(
                        Passages::of(quote, page.markup()).0.into_iter().map(|(_, text)| text),
                    )
                    .join(" "),
                ),
            ];
            let reading =
                readings.into_iter().find(|text| !text.is_empty() && passages.find(text).is_some());
            found.push(reading.ok_or_else(|| Code::NoMatch.because(format!("Readers would not find quotes[{at}] on the page. Copy a few words from one section.")))?);
        }
        let mut writer = Writer::begin(self).await?;
        let earlier = self.comment_rows(&page, &mut writer.tx).await?;
        let parent_id = match parent
            .filter(|id| !id.is_empty())
            .map(|id| earlier.iter().find(|row| row.id == id))
        {
            Some(None) => {
                return Code::NotFound.refuse("The page has no such comment to reply to.");
            }
            found => found.flatten().map(|row| row.parent_id.clone().unwrap_or(row.id.clone())),
        };
        if earlier.len() >= MOST_PER_PAGE {
            return Code::TooLarge
                .refuse(format!("A page holds at most {MOST_PER_PAGE} comments."));
        }
        if self.actor.is_agent()
            && self.settings().writes_per_minute > 0
            && let Err(seconds) =
                self.site.shared.comment_limits.take(account.to_owned(), 1, PER_MINUTE)
        {
            return Err(Code::Busy
                .because(format!(
                    "You have just posted. Wait {seconds} s, or say it all in one comment."
                ))
                .with("retryAfter", seconds)
                .into());
        }
        self.take_write()?;
        let row = CommentRow {
            id: new_id(),
            page_number: page.page.number.into(),
            version_id: page.version_id().to_owned(),
            parent_id,
            author: self.actor.name.clone(),
            via: self.actor.via.to_owned(),
            content,
            quotes: serde_json::to_string(&found)?,
            resolved_by: None,
            // In order, however fast they come.
            created_at: time::now().max(earlier.last().map_or(0, |last| last.created_at + 1)),
        };
        writer.tx.put_comment(row.clone()).await?;
        let event = self.event(
            "comment.create",
            Some(&page),
            &format!("{:.200}", spaced(&self.scrub(&row.content))),
        );
        writer.tx.add_events(vec![EventRow { subject: row.id.clone(), ..event }]).await?;
        writer.finish_comment("comment.create", &page, &row.id).await?;
        Ok((page, self.describe_comment(row, &passages)?))
    }

    /// For its author, and for those who may write the page.
    pub async fn resolve_comment(&self, page: &Seen, id: &str, is_resolved: bool) -> Result<()> {
        let (mut writer, row) = self.own_comment(page, id, Permission::WritePages).await?;
        writer
            .tx
            .put_comment(CommentRow {
                resolved_by: is_resolved.then(|| self.actor.name.clone()),
                ..row
            })
            .await?;
        writer.finish_comment("comment.resolve", page, id).await
    }

    /// Its replies go with it, so once others have replied only a reviewer may, and not its author.
    pub async fn delete_comment(&self, page: &Seen, id: &str) -> Result<()> {
        let (mut writer, row) = self.own_comment(page, id, Permission::ReviewPages).await?;
        let rows = writer.tx.comments(row.page_number).await?;
        if rows.iter().any(|reply| {
            reply.parent_id.as_ref() == Some(&row.id) && reply.author != self.actor.name
        }) {
            self.require_right(Permission::ReviewPages, page.page.target())?;
        }
        writer.tx.remove_comment(&row.id).await?;
        writer.finish_comment("comment.delete", page, id).await
    }

    async fn own_comment(
        &self,
        page: &Seen,
        id: &str,
        otherwise: Permission,
    ) -> Result<(Writer<'_>, CommentRow)> {
        Reader { door: self }.require_person().and_then(|()| self.require_account())?;
        let mut writer = Writer::begin(self).await?;
        let Some(row) =
            self.comment_rows(page, &mut writer.tx).await?.into_iter().find(|row| row.id == id)
        else {
            return Code::NotFound.refuse("The page has no such comment.");
        };
        self.require_right(
            if row.author == self.actor.name { Permission::WriteComments } else { otherwise },
            page.page.target(),
        )?;
        Ok((writer, row))
    }

    /// Without those that were made while the page was hidden from the actor.
    async fn comment_rows(&self, page: &Seen, db: &mut Db) -> Result<Vec<CommentRow>> {
        self.require_comments(page)?;
        let (mut rows, mut is_readable) =
            (db.comments(page.page.number.into()).await?, HashMap::new());
        for version in std::collections::HashSet::<String>::from_iter(
            rows.iter().map(|row| row.version_id.clone()),
        ) {
            let then = Reader { door: self }.readable_at(page, &version, db).await?;
            is_readable.insert(
                version,
                then.is_some_and(|then| then.permissions.contains(Permission::ReadComments)),
            );
        }
        rows.retain(|row| is_readable[&row.version_id]);
        Ok(rows)
    }

    fn require_comments(&self, page: &Seen) -> Result<()> {
        self.require_feature("comments").and_then(|()| page.require_unlocked())?;
        if page.permissions.contains(Permission::ReadComments) {
            Ok(())
        } else {
            Code::Forbidden.refuse("You may read this page, but not its comments.")
        }
    }

    async fn passages(&self, page: &Seen) -> Result<Passages> {
        Ok(Passages::of(&self.site.source_text(page).await?.markdown, page.markup()))
    }

    fn describe_comment(&self, row: CommentRow, passages: &Passages) -> Result<Comment> {
        let quotes = serde_json::from_str::<Vec<String>>(&row.quotes)?
            .into_iter()
            .map(|text| Quote { section: passages.find(&text), text: self.scrub(&text) });
        let CommentRow { id, parent_id: parent, author, via, resolved_by, created_at, .. } = row;
        Ok(Comment {
            id,
            parent,
            author,
            via,
            content: self.scrub(&row.content),
            quotes: quotes.collect(),
            resolved_by,
            created_at,
        })
    }
}

impl Writer<'_> {
    async fn finish_comment(mut self, action: &str, page: &Seen, id: &str) -> Result<()> {
        let audit = self.audit_row(action, &page.page.address(), json!({ "id": id }));
        self.tx.audit(&[audit]).await?;
        self.commit().await
    }
}
