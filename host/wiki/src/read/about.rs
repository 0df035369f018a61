//! What the site is called. Without a setting, the home page says so, to those who may see it.

use super::Seen;
use crate::{Door, path};

impl Door {
    pub fn site_title(&self) -> String {
        let of_home =
            || self.home().map(|home| home.title().to_owned()).filter(|title| title != "Home");
        let set = Some(self.settings().title.clone()).filter(|title| !title.is_empty());
        self.scrub(
            &set.or_else(of_home)
                .or_else(|| self.root_folder())
                .unwrap_or_else(|| "Wiki".to_owned()),
        )
    }

    pub fn site_description(&self) -> String {
        match &*self.settings().description {
            "" => self.home().map(|home| home.description().to_owned()).unwrap_or_default(),
            set => self.scrub(set),
        }
    }

    fn home(&self) -> Option<Seen> {
        let (view, locale) = (self.view(), self.settings().primary_locale());
        view.by_locale(view.catalog.by_path.get(path::HOME), locale).into_iter().next()
    }

    /// The name of the folder or repository that was imported at the root.
    fn root_folder(&self) -> Option<String> {
        let view = self.view();
        let source = view.catalog.sources.iter().find(|source| source.mount.is_empty())?;
        let url = source.folder.rsplit_once(" (").filter(|_| source.is_synced != 0);
        let location = url.map_or(&*source.folder, |(url, _)| url).trim_end_matches(".git");
        location.rsplit(['/', '\\', ':']).find(|name| !name.is_empty()).map(str::to_owned)
    }
}
