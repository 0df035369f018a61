//! Adding files to the tree.

use serde_json::json;
use wikicell_markdown::LinkKind;
use wikicell_store::{AssetRow, OutboxRow};

use super::Writer;
use crate::access::{Permission, Target};
use crate::read::link_name;
use crate::{Asset, Code, Door, Result, Scope, path, time};

/// An agent's. Its Base64 fits in one request.
const MOST_UPLOAD_BYTES: usize = 3 << 20;

impl Door {
    /// Never overwrites.
    pub async fn upload_asset(&self, folder: &str, name: &str, content: Vec<u8>) -> Result<Asset> {
        self.require(Scope::AssetsWrite)?;
        let path = path::checked(&path::join(folder, name))?;
        let has_extension = path::split(&path)
            .1
            .rsplit_once('.')
            .is_some_and(|(_, extension)| !extension.is_empty());
        if name.contains('/') || !has_extension || path::page_stem(&path).is_some() {
            return Code::Invalid.refuse("name is a file's name with its extension, such as chart.png, and the folder goes in path. Markdown goes in a page.");
        }
        let (target, ruled) = self.asset_target(&path);
        self.require_right(Permission::WriteAssets, Target { path: &ruled, ..target })?;
        self.require_right(Permission::WriteAssets, target)?;
        let limit = if self.actor.is_agent() { MOST_UPLOAD_BYTES } else { crate::MAX_ASSET_BYTES };
        if content.len() > limit {
            return Code::TooLarge.refuse(format!("An upload has at most {} MB.", limit >> 20));
        }
        let mut writer = Writer::begin(self).await?;
        if self.view().catalog.assets.contains_key(&path) {
            return Code::Exists.refuse("There is a file of that name there, and uploads never overwrite. Choose another name.");
        }
        self.take_write()?;
        let row =
            writer.put_assets(vec![(path, time::now(), content)], self.actor.via).await?.remove(0);
        writer.commit().await.map(|()| self.describe_asset(&row))
    }
}

impl Writer<'_> {
    /// Each has its path, time and content.
    pub async fn put_assets(
        &mut self,
        assets: Vec<(String, i64, Vec<u8>)>,
        via: &str,
    ) -> Result<Vec<AssetRow>> {
        let (mut rows, mut audit) = (Vec::new(), Vec::new());
        for (path, updated_at, content) in assets {
            audit.push(self.audit_row(
                "asset.put",
                &path,
                json!({"via": via, "size": content.len()}),
            ));
            let row = AssetRow {
                name: link_name(LinkKind::Url, &format!("/{}", path::encode(&path)), ""),
                media_type: mime_guess::from_path(&path).first_or_octet_stream().to_string(),
                size: content.len() as i64,
                author: self.door.actor.name.clone(),
                updated_at,
                path,
            };
            rows.push((row, content));
        }
        self.tx.put_assets(&rows).await?;
        self.tx.audit(&audit).await?;
        let outgoing =
            rows.iter().filter(|(asset, _)| via != "import" && self.is_synced([&*asset.path]));
        let outgoing = outgoing
            .map(|(asset, _)| OutboxRow {
                needs_link: (via == "web").into(),
                ..crate::remote::asset_outbox_row(asset)
            })
            .collect();
        self.send_later(outgoing).await?;
        Ok(rows.into_iter().map(|(row, _)| row).collect())
    }
}
