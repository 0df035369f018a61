//! The change log, which every cache and search index follows.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(ChangeRow {
    position: i64,
    page_number: Option<i64>,
    asset_path: Option<String>,
});

/// The changes after one position, up to and including another.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub after: i64,
    pub until: i64,
}

impl Db {
    /// `None` when the log does not hold all of `span`, so that nothing can be caught up from it.
    pub async fn changes(&mut self, span: Span) -> Result<Option<Vec<ChangeRow>>> {
        let sql = "SELECT * FROM changes WHERE site_id = $1 AND position > $2 AND position <= $3";
        let changes = self.all(sql, values![span.after, span.until]).await?;
        Ok((changes.len() as i64 == span.until - span.after).then_some(changes))
    }
}

impl Tx {
    pub(crate) async fn log_changes(
        &mut self,
        subjects: impl IntoIterator<Item = (Option<i64>, Option<String>)>,
    ) -> Result<()> {
        let rows: Vec<_> = (self.counters.content + 1..)
            .zip(subjects)
            .map(|(position, (page_number, asset_path))| ChangeRow {
                position,
                page_number,
                asset_path,
            })
            .collect();
        self.counters.content += rows.len() as i64;
        self.insert("changes", &rows).await
    }
}
