use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(LeaseRow { page_number: i64, author: String, expires_at: i64 });

impl Db {
    pub async fn leases(&mut self, page: i64, now: i64) -> Result<Vec<LeaseRow>> {
        self.all(
            "SELECT * FROM leases WHERE site_id = $1 AND page_number = $2 AND expires_at > $3",
            values![page, now],
        )
        .await
    }
}

impl Tx {
    pub async fn put_lease(&mut self, lease: LeaseRow) -> Result<()> {
        self.upsert("leases", "site_id, page_number, author", &[lease]).await
    }
}
