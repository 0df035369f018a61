use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(IdentityRow { issuer: String, subject: String, account_id: String, granted_groups: String });

impl Db {
    pub async fn identity(&mut self, issuer: &str, subject: &str) -> Result<Option<IdentityRow>> {
        let sql = "SELECT * FROM identities WHERE site_id = $1 AND issuer = $2 AND subject = $3";
        self.first(sql, values![issuer, subject]).await
    }
}

impl Tx {
    pub async fn put_identity(&mut self, identity: IdentityRow) -> Result<()> {
        self.upsert("identities", "site_id, issuer, subject", &[identity]).await
    }
}
