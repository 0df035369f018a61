//! The tree of paths. A folder exists only while it holds a page that the actor may see.

use std::collections::BTreeMap;
use std::ops::Bound;

use super::{Listing, Reader, Seen, Window};
use crate::{Code, Result, path};

pub struct Child {
    pub path: String,
    pub page: Option<Seen>,
    pub is_folder: bool,
}

impl Reader<'_> {
    /// What lies directly under `folder`, by name, with `4.2` before `4.10`.
    pub fn children(
        &self,
        folder: &str,
        locale: Option<&str>,
        window: Window,
    ) -> Result<Listing<Child>> {
        self.scan_children(folder, locale, window, usize::MAX)
    }

    /// It takes no longer in a large folder, and its total only says whether there are more.
    pub fn first_children(
        &self,
        folder: &str,
        locale: &str,
        limit: usize,
    ) -> Result<Listing<Child>> {
        self.scan_children(folder, Some(locale), Window { offset: 0, limit }, 2 * limit)
    }

    fn scan_children(
        &self,
        folder: &str,
        locale: Option<&str>,
        window: Window,
        most: usize,
    ) -> Result<Listing<Child>> {
        self.door.require_feature("browse")?;
        let locale = locale
            .map_or_else(|| self.door.settings().primary_locale().to_owned(), path::fold_locale);
        let folder = path::normalise(folder);
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let view = self.door.view();
        let visible = |path: &str| view.see(view.catalog.at(&locale, path)?);
        let from = |start: &str| {
            view.catalog.by_path.range::<str, _>((Bound::Included(start), Bound::Unbounded))
        };

        let mut children = BTreeMap::<&str, (Option<Seen>, bool)>::new();
        let mut paths = from(&prefix);
        while let Some((path, _)) = paths.next().filter(|_| children.len() < most) {
            let Some(rest) = path.strip_prefix(&prefix) else { break };
            match (visible(path), rest.split_once('/')) {
                (None, _) => {}
                (page, None) => children.entry(rest).or_default().0 = page,
                (_, Some((name, _))) => {
                    children.entry(name).or_default().1 = true;
                    // `0` follows `/`, so this skips the rest of the folder.
                    paths = from(&format!("{prefix}{name}0"));
                }
            }
        }
        if children.is_empty() && !folder.is_empty() && visible(&folder).is_none() {
            return Code::NotFound.refuse(
                "No such folder in this locale. Browse from the root to find the right one.",
            );
        }
        let mut children = Vec::from_iter(children);
        alphanumeric_sort::sort_slice_by_str_key(&mut children, |(name, _)| name);
        Ok(window.of(children).map(|(name, (page, is_folder))| Child {
            path: format!("{prefix}{name}"),
            page,
            is_folder,
        }))
    }
}
