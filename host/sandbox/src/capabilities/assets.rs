use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{AssetEntry, Door, time};

use super::{Answer, answer};
use crate::bindings::wikicell::plugin::assets::{Asset, Entry, EntryList, Host, Window};
use crate::bindings::wikicell::plugin::assets_write;
use crate::state::State;

impl Host for State {
    async fn list_assets(&mut self, path: String, window: Window) -> Answer<EntryList> {
        let caller = self.enter()?;
        let found =
            async { caller.door_for(Capability::Assets)?.assets(&path, window.into()).await };
        let entry = |entry| match entry {
            AssetEntry::Folder(path) => Entry::Folder(path),
            AssetEntry::File(file) => Entry::File(asset(file)),
        };
        answer(
            found.await.map(|found| EntryList {
                total: found.total as u32,
                entries: found.map(entry).items,
            }),
        )
    }

    async fn find_asset(&mut self, path: String) -> Answer<Asset> {
        let caller = self.enter()?;
        answer(async { caller.door_for(Capability::Assets)?.asset(&path).await }.await.map(asset))
    }

    async fn read_asset(&mut self, path: String) -> Answer<Vec<u8>> {
        let caller = self.enter()?;
        let content = async {
            let door = caller.door_for(Capability::Assets)?;
            door.asset_content(&door.asset(&path).await?).await
        };
        answer(content.await)
    }
}

impl assets_write::Host for State {
    async fn upload(&mut self, folder: String, name: String, content: Vec<u8>) -> Answer<Asset> {
        let work = async move |door: Door| door.upload_asset(&folder, &name, content).await;
        answer(
            self.write(Capability::AssetsWrite, work, |file| {
                Some(format!("uploaded {}", file.path))
            })
            .await?
            .map(asset),
        )
    }
}

fn asset(
    wikicell_wiki::Asset { path, url, media_type, size, updated_at }: wikicell_wiki::Asset,
) -> Asset {
    Asset {
        path,
        url,
        media_type,
        size,
        updated_at: time::format(updated_at),
        extra: String::new(),
    }
}
