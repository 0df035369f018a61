//! Pages and their versions.

use sqlx::any::AnyRow;
use sqlx::{Arguments, AssertSqlSafe, FromRow, Row as _};

use crate::insert::{Row, columns, parameters, row};
use crate::transaction::values;
use crate::{Db, Result, Span, Tx};

row!(PageRow {
    number: i64,
    id: String,
    locale: String,
    path: String,
    version_id: String,
    password_hash: Option<String>,
    source_id: Option<String>,
    place: String,
    created_at: i64,
    deleted_at: Option<i64>,
});

row!(
    /// A version without its text.
    VersionRow {
        id: String,
        page_number: i64,
        ordinal: i64,
        locale: String,
        path: String,
        title: String,
        description: String,
        icon: String,
        icon_color: String,
        tags: String,
        properties: String,
        draft: i64,
        protected: i64,
        author: String,
        reason: String,
        via: String,
        token_name: String,
        plugin: String,
        reviewer: String,
        created_at: i64,
    }
);

row!(TextRow {
    outline: String,
    front_matter: Vec<u8>,
    content: Vec<u8>,
});

/// A page with its current version.
#[derive(Clone, Debug)]
pub struct CurrentPage {
    pub page: PageRow,
    pub version: VersionRow,
}

impl FromRow<'_, AnyRow> for CurrentPage {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let version = VersionRow::from_row(row)?;
        let page = PageRow {
            number: version.page_number,
            id: row.try_get("page_id")?,
            locale: version.locale.clone(),
            path: version.path.clone(),
            version_id: version.id.clone(),
            password_hash: row.try_get("password_hash")?,
            source_id: row.try_get("source_id")?,
            place: row.try_get("place")?,
            created_at: row.try_get("page_created_at")?,
            deleted_at: row.try_get("deleted_at")?,
        };
        Ok(Self { page, version })
    }
}

fn current_pages(condition: &str) -> AssertSqlSafe<String> {
    AssertSqlSafe(format!(
        "SELECT {}, p.id AS page_id, p.password_hash, p.source_id, p.place, p.deleted_at, \
         p.created_at AS page_created_at \
         FROM pages p JOIN versions v ON v.site_id = p.site_id AND v.id = p.version_id \
         WHERE p.site_id = $1 AND {condition}",
        columns::<VersionRow>("v")
    ))
}

fn versions(condition: &str) -> AssertSqlSafe<String> {
    let columns = columns::<VersionRow>("v");
    AssertSqlSafe(format!("SELECT {columns} FROM versions v WHERE v.site_id = $1 AND {condition}"))
}

impl Db {
    /// The pages outside the recycle bin whose numbers are in `numbers`.
    pub async fn pages(&mut self, numbers: std::ops::Range<i64>) -> Result<Vec<CurrentPage>> {
        let sql = current_pages("p.deleted_at IS NULL AND p.number >= $2 AND p.number < $3");
        self.all(sql, values![numbers.start, numbers.end]).await
    }

    /// The pages outside the recycle bin that `span` of the change log names.
    pub async fn changed_pages(&mut self, span: Span) -> Result<Vec<CurrentPage>> {
        let sql = current_pages(
            "p.deleted_at IS NULL AND p.number IN (SELECT page_number FROM changes \
             WHERE site_id = $1 AND position > $2 AND position <= $3)",
        );
        self.all(sql, values![span.after, span.until]).await
    }

    /// The pages in the recycle bin, the last deleted first.
    pub async fn binned_pages(&mut self) -> Result<Vec<CurrentPage>> {
        self.all(current_pages("p.deleted_at IS NOT NULL ORDER BY p.deleted_at DESC"), values![])
            .await
    }

    /// In the recycle bin or outside it.
    pub async fn page(&mut self, number: i64) -> Result<Option<CurrentPage>> {
        self.first(current_pages("p.number = $2"), values![number]).await
    }

    /// The newest first.
    pub async fn versions(&mut self, page: i64) -> Result<Vec<VersionRow>> {
        self.all(versions("v.page_number = $2 ORDER BY v.ordinal DESC"), values![page]).await
    }

    pub async fn version(&mut self, page: i64, id: &str) -> Result<Option<VersionRow>> {
        self.first(versions("v.page_number = $2 AND v.id = $3"), values![page, id]).await
    }

    /// The version that a page had before its `ordinal`th.
    pub async fn version_before(&mut self, page: i64, ordinal: i64) -> Result<Option<VersionRow>> {
        self.first(versions("v.page_number = $2 AND v.ordinal = $3"), values![page, ordinal - 1])
            .await
    }

    /// The newest first.
    pub async fn versions_by_agents(&mut self, since: i64, limit: i64) -> Result<Vec<VersionRow>> {
        self.all(
            versions("v.via = 'mcp' AND v.created_at >= $2 ORDER BY v.created_at DESC LIMIT $3"),
            values![since, limit],
        )
        .await
    }

    /// The texts of a few versions, each with its version's id.
    pub async fn texts(&mut self, versions: &[&str]) -> Result<Vec<(String, TextRow)>> {
        #[derive(FromRow)]
        struct Found {
            id: String,
            #[sqlx(flatten)]
            text: TextRow,
        }
        let sql = format!(
            "SELECT id, outline, front_matter, content FROM versions WHERE site_id = $1 AND id IN ({})",
            parameters(2, versions.len())
        );
        let found: Vec<Found> = self
            .all(AssertSqlSafe(sql), |arguments| {
                versions.iter().try_for_each(|id| arguments.add(*id))
            })
            .await?;
        Ok(found.into_iter().map(|found| (found.id, found.text)).collect())
    }

    /// Outside the recycle bin.
    pub async fn page_at(&mut self, locale: &str, path: &str) -> Result<Option<CurrentPage>> {
        self.first(
            current_pages("p.deleted_at IS NULL AND p.locale = $2 AND p.path = $3"),
            values![locale, path],
        )
        .await
    }
}

impl Tx {
    /// Writes pages, each with a new current version, and logs the change.
    pub async fn put_pages(&mut self, pages: &[(CurrentPage, TextRow)]) -> Result<()> {
        self.insert_with(
            "pages",
            PageRow::COLUMNS,
            "site_id, number",
            pages,
            |(current, _), arguments| current.page.bind(arguments),
        )
        .await?;
        let columns = [VersionRow::COLUMNS, TextRow::COLUMNS].concat();
        self.insert_with("versions", &columns, "", pages, |(current, text), arguments| {
            current.version.bind(arguments).and_then(|()| text.bind(arguments))
        })
        .await?;
        let changes: Vec<_> =
            pages.iter().map(|(current, _)| (Some(current.page.number), None)).collect();
        self.log_changes(changes).await
    }

    /// Removes a page that is in the recycle bin, with its history.
    pub async fn purge_page(&mut self, number: i64) -> Result<bool> {
        self.run(
            "DELETE FROM pages WHERE site_id = $1 AND number = $2 AND deleted_at IS NOT NULL",
            values![number],
        )
        .await
    }
}
