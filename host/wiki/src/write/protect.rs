use super::Writer;
use crate::{Admin, Locator, Result};

impl Admin {
    /// Protects a page with a password, or with `None` lifts the protection. Gives its address.
    pub async fn protect(&self, page: &Locator<'_>, password: Option<&str>) -> Result<String> {
        self.require(crate::Right::Site)?;
        let password_hash = match password {
            Some(password) => Some(self.site.hash_password(password, 1).await?),
            None => None,
        };
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        let page = door.view().locate(page)?.page.page;
        let address = page.address();
        if page.password_hash.is_none() && password_hash.is_none() {
            return Ok(address);
        }
        let reason =
            if password.is_some() { "Protected with a password" } else { "Password removed" };
        let mut revision = writer.revise(page).await?;
        revision.password_hash = password_hash;
        writer.put_one(revision, reason).await?;
        writer.commit().await.map(|()| address)
    }
}
