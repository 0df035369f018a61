use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(IdentityRow { issuer: String, subject: String, account_id: String, granted_groups: String });

impl Db {
    pub async fn identity(&mut self, issuer: &str, subject: &str) -> Result<Option<IdentityRow>> {
        let sql = "SELECT * FROM identities WHERE site_id = $1 AND issuer = $2 AND subject = $3";
        self.first(sql, values![issuer, subject]).await
    }

    pub async fn identities_of(&mut self, account: &str) -> Result<Vec<IdentityRow>> {
        self.all(
            "SELECT * FROM identities WHERE site_id = $1 AND account_id = $2",
            values![account],
        )
        .await
    }
}

impl Tx {
    pub async fn put_identity(&mut self, identity: IdentityRow) -> Result<()> {
        self.upsert("identities", "site_id, issuer, subject", &[identity]).await
    }

    pub async fn remove_identities(&mut self, account: &str) -> Result<bool> {
        self.run("DELETE FROM identities WHERE site_id = $1 AND account_id = $2", values![account])
            .await
    }
}
