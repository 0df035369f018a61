use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(CommentRow { id: String, page_number: i64, version_id: String, parent_id: Option<String>, author: String, via: String, content: String, quotes: String, resolved_by: Option<String>, created_at: i64 });

impl Db {
    /// The oldest first.
    pub async fn comments(&mut self, page: i64) -> Result<Vec<CommentRow>> {
        self.all(
            "SELECT * FROM comments WHERE site_id = $1 AND page_number = $2 ORDER BY created_at",
            values![page],
        )
        .await
    }
}

impl Tx {
    pub async fn put_comment(&mut self, comment: CommentRow) -> Result<()> {
        self.upsert("comments", "id", &[comment]).await
    }

    /// With its replies.
    pub async fn remove_comment(&mut self, id: &str) -> Result<bool> {
        let forget = "UPDATE events SET summary = '' WHERE site_id = $1 AND subject IN \
                      (SELECT id FROM comments WHERE site_id = $1 AND (id = $2 OR parent_id = $2))";
        self.run(forget, values![id]).await?;
        self.run(
            "DELETE FROM comments WHERE site_id = $1 AND (id = $2 OR parent_id = $2)",
            values![id],
        )
        .await
    }
}
