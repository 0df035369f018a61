//! Accounts, groups, and who belongs to which.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(AccountRow { id: String, name: String, password_hash: Option<String>, manages_system: i64, disabled: i64, created_at: i64 });

row!(GroupRow { name: String, permissions: String });

impl Db {
    pub async fn accounts(&mut self) -> Result<Vec<AccountRow>> {
        self.all("SELECT * FROM accounts WHERE site_id = $1", values![]).await
    }

    pub async fn groups(&mut self) -> Result<Vec<GroupRow>> {
        self.all("SELECT * FROM access_groups WHERE site_id = $1", values![]).await
    }

    /// Pairs of an account's id and a group's name.
    pub async fn memberships(&mut self) -> Result<Vec<(String, String)>> {
        self.all("SELECT account_id, group_name FROM memberships WHERE site_id = $1", values![])
            .await
    }
}

impl Tx {
    pub async fn put_account(&mut self, account: AccountRow) -> Result<()> {
        self.upsert("accounts", "id", &[account]).await
    }

    pub async fn set_password(&mut self, account: &str, hash: &str) -> Result<bool> {
        self.run(
            "UPDATE accounts SET password_hash = $3 WHERE site_id = $1 AND id = $2",
            values![account, hash],
        )
        .await
    }

    pub async fn put_group(&mut self, group: GroupRow) -> Result<()> {
        self.upsert("access_groups", "site_id, name", &[group]).await
    }

    /// Its memberships and rules go with it.
    pub async fn remove_group(&mut self, name: &str) -> Result<bool> {
        self.run("DELETE FROM access_groups WHERE site_id = $1 AND name = $2", values![name]).await
    }

    pub async fn join_group(&mut self, account: &str, group: &str) -> Result<bool> {
        let sql = "INSERT INTO memberships (site_id, account_id, group_name) VALUES ($1, $2, $3) \
            ON CONFLICT DO NOTHING";
        self.run(sql, values![account, group]).await
    }

    pub async fn leave_group(&mut self, account: &str, group: &str) -> Result<bool> {
        let sql =
            "DELETE FROM memberships WHERE site_id = $1 AND account_id = $2 AND group_name = $3";
        self.run(sql, values![account, group]).await
    }
}
