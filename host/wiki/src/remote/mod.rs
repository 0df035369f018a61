//! The wiki's side of staying in step with a git repository. Running git is the caller's job.
//!
//! The remote's branch is an imported folder like any other. What the wiki changes waits in an
//! outbox until that branch holds it, which is how a merged change is known for the wiki's own.

mod echo;
mod notification;
mod outbox;
mod pending;
mod round;
mod status;

pub use echo::Landed;
pub(crate) use outbox::{asset_outbox_row, outbox_row};
pub use pending::{Pending, Step};
pub use round::{Claim, Round};
pub use status::{Note, Status};

use serde::Serialize;
use serde_json::json;
use wikicell_store::{RemoteRow, SourceRow};

use crate::ids::{new_id, new_token};
use crate::write::Writer;
use crate::{Admin, Code, Result, Right, Source, time};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Remote {
    #[serde(rename = "remote")]
    pub url: String,
    pub branch: String,
    pub push_branch: String,
    /// Within the repository; empty for all of it.
    pub folder: String,
}

impl Remote {
    fn of(row: &RemoteRow) -> Self {
        let RemoteRow { url, branch, push_branch, folder, .. } = row.clone();
        Self { url, branch, push_branch, folder }
    }
}

impl Admin {
    /// It acts with the server's own git credentials, so a site's administrator cannot choose it.
    pub async fn add_remote(&self, remote: &Remote, source: &Source) -> Result<()> {
        self.require(Right::System)?;
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        if writer.tx.remote().await?.is_some() {
            return Code::Exists.refuse(HAS_ONE);
        }
        let taken_over =
            writer.tx.sources().await?.into_iter().find(|row| row.mount == source.mount);
        let row = source.row(&taken_over.map_or_else(new_id, |row| row.id))?;
        writer.tx.put_source(SourceRow { is_synced: 1, ..row }).await?;
        let Remote { url, branch, push_branch, folder } = remote.clone();
        let (id, secret, notes) = (new_id(), new_token(), "[]".to_owned());
        // The caller runs the first round. A server does if that is cut short.
        let due_at = Some(time::now() + time::MINUTE);
        writer
            .tx
            .put_remote(RemoteRow {
                id,
                url,
                branch,
                push_branch,
                folder,
                secret,
                notes,
                due_at,
                ..RemoteRow::default()
            })
            .await?;
        let audit = writer.audit_row("sync.add", &remote.url, json!(remote));
        writer.tx.audit(&[audit]).await?;
        writer.commit().await
    }

    pub async fn require_no_remote(&self) -> Result<()> {
        self.site.db().await?.remote().await?.map_or(Ok(()), |_| Code::Exists.refuse(HAS_ONE))
    }

    /// The pages stay, and so does what is known of their files.
    pub async fn remove_remote(&self) -> Result<()> {
        self.require(Right::System)?;
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        let remote = writer.tx.remote().await?.ok_or_else(has_none)?;
        writer.tx.remove_remote().await?;
        for source in writer.tx.sources().await?.into_iter().filter(|source| source.is_synced != 0)
        {
            writer.tx.put_source(SourceRow { is_synced: 0, ..source }).await?;
        }
        let audit = writer.audit_row("sync.remove", &remote.url, json!({}));
        writer.tx.audit(&[audit]).await?;
        writer.commit().await
    }

    /// Where this node keeps its clone.
    pub fn clone_folder(&self) -> std::path::PathBuf {
        self.site.shared.data_folder.join(crate::CLONES_FOLDER).join(self.site.id.to_string())
    }
}

const HAS_ONE: &str = "This site has a git repository already. `wikicell sync remove` ends that.";

fn has_none() -> crate::Error {
    Code::NotFound
        .because("This site has no git repository. `wikicell sync add REMOTE` gives it one.")
        .into()
}
