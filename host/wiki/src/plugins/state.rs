//! A small key-value store, private to one plugin and one token. It is no part of the wiki.

use wikicell_store::StateRow;

use crate::{Code, Door, Listing, Result, Window};

const LONGEST_KEY: usize = 200;
const MOST_KEYS: usize = 1000;
const MOST_BYTES: usize = 1 << 20;

impl Door {
    pub async fn state(&self, key: &str) -> Result<Option<String>> {
        let (plugin, token) = self.state_owner(key)?;
        self.site
            .db()
            .await?
            .state_value(plugin, token, key)
            .await?
            .map(crate::text::utf8)
            .transpose()
    }

    pub async fn state_keys(&self, window: Window) -> Result<Listing<String>> {
        let (plugin, token) = self.state_owner("")?;
        let mut sizes = self.site.db().await?.state_sizes(plugin, token).await?;
        sizes.sort();
        Ok(window.of(sizes).map(|(key, _)| key))
    }

    /// `None` removes the key.
    pub async fn set_state(&self, key: &str, value: Option<String>) -> Result<()> {
        let (plugin, token) = self.state_owner(key)?;

        let mut tx = self.site.write().await?;
        match value {
            None => _ = tx.remove_state(plugin, token, key).await?,
            Some(value) => {
                let mut others = tx.state_sizes(plugin, token).await?;
                others.retain(|(other, _)| other != key);
                if others.len() >= MOST_KEYS
                    || others.iter().map(|(_, size)| *size as usize).sum::<usize>() + value.len()
                        > MOST_BYTES
                {
                    return Code::TooLarge.refuse(format!(
                        "A plugin keeps at most {MOST_KEYS} keys and {} MiB for one token.",
                        MOST_BYTES >> 20
                    ));
                }
                tx.put_state(StateRow {
                    plugin: plugin.to_owned(),
                    token_id: token.to_owned(),
                    name: key.to_owned(),
                    value: value.into(),
                })
                .await?;
            }
        }
        Ok(tx.commit().await?)
    }

    fn state_owner(&self, key: &str) -> Result<(&str, &str)> {
        match (&self.plugin, &self.actor.token) {
            _ if key.len() > LONGEST_KEY || key.contains(char::is_control) => {
                Code::Invalid.refuse(format!("A key is one line of at most {LONGEST_KEY} bytes."))
            }
            (Some(plugin), Some(token)) => Ok((plugin, &token.id)),
            _ => Code::Forbidden
                .refuse("This tool keeps notes for each token, so a guest cannot use it."),
        }
    }
}
