//! The change log, which every cache and search index follows.

use std::time::UNIX_EPOCH;

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(ChangeRow {
    position: i64,
    page_number: Option<i64>,
    asset_path: Option<String>,
    at: i64,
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

    pub async fn time_of_change(&mut self, position: i64) -> Result<Option<i64>> {
        let sql = "SELECT at FROM changes WHERE site_id = $1 AND position = $2";
        Ok(self.first::<(i64,)>(sql, values![position]).await?.map(|(at,)| at))
    }
}

impl Tx {
    pub(crate) async fn log_changes(
        &mut self,
        subjects: impl IntoIterator<Item = (Option<i64>, Option<String>)>,
    ) -> Result<()> {
        let at = UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as i64);
        let rows: Vec<_> = (self.counters.content + 1..)
            .zip(subjects)
            .map(|(position, (page_number, asset_path))| ChangeRow {
                position,
                page_number,
                asset_path,
                at,
            })
            .collect();
        self.counters.content += rows.len() as i64;
        self.insert("changes", &rows).await
    }

    /// The last one stays, to vouch for the indexes that have reached it.
    pub async fn remove_changes(&mut self, before: i64) -> Result<bool> {
        let (sql, last) = (
            "DELETE FROM changes WHERE site_id = $1 AND at < $2 AND position < $3",
            self.counters.content,
        );
        self.run(sql, values![before, last]).await
    }
}
