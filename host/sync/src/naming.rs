//! Names the files of pages and assets that were made or moved in the wiki.

use std::collections::{HashMap, HashSet};

use wikicell_wiki::{Outgoing, Source, Standing, path};

/// For one source. Names are from its folder's root.
pub(crate) struct Namer<'s> {
    source: &'s Source,
    /// The folders as they are spelled, by their normalised names.
    folders: HashMap<String, String>,
    /// The locale folders that hold pages, as they are spelled.
    locale_folders: HashMap<String, String>,
    /// In lower case, since some file systems ignore case.
    taken: HashSet<String>,
}

impl<'s> Namer<'s> {
    pub fn new(source: &'s Source, items: &[&Outgoing]) -> Self {
        let mut namer = Self {
            source,
            folders: HashMap::new(),
            locale_folders: HashMap::new(),
            taken: HashSet::new(),
        };
        for (item, file) in items.iter().filter_map(|item| Some((item, item.file.as_ref()?))) {
            for folder in file.name.match_indices('/').map(|(end, _)| &file.name[..end]) {
                namer.folders.entry(path::normalise(folder)).or_insert_with(|| folder.to_owned());
            }
            if let Some((top, _)) = file.name.split_once('/')
                && source.locale_folders.contains(&file.placement.locale)
                && path::fold_locale(top) == file.placement.locale
            {
                namer.locale_folders.insert(file.placement.locale.clone(), top.to_owned());
            }
            namer.taken.extend(
                (item.standing != Standing::Deleted && !file.is_gone)
                    .then(|| file.name.to_lowercase()),
            );
        }
        namer
    }

    /// The name that it has, if that still fits.
    pub fn name(&mut self, item: &Outgoing) -> String {
        let own = item.file.as_ref().filter(|file| !file.is_gone).map(|file| &file.name);
        if let Some(own) = own.filter(|_| item.standing != Standing::Unnamed) {
            return own.clone();
        }
        let wished = self.wish(item);
        let (stem, extension) = wished.rsplit_once('.').unwrap_or((&wished, ""));
        let mut names = std::iter::once(wished.clone())
            .chain((2..).map(|number| format!("{stem}-{number}.{extension}")));
        names
            .find(|name| Some(name) == own || self.taken.insert(name.to_lowercase()))
            .expect("numbers do not run out")
    }

    fn wish(&self, item: &Outgoing) -> String {
        let (locale, place) = (&item.placement.locale, &item.placement.place);
        let within = path::below(place, &self.source.mount)
            .filter(|rest| !rest.is_empty())
            .unwrap_or("index.md");
        let top = match self.locale_folders.get(locale) {
            Some(folder) => folder,
            None if locale.is_empty() || *locale == self.source.locale => "",
            None => locale,
        };
        let (folder, mut name) = path::split(within);
        if let Some(old) = item
            .file
            .as_ref()
            .map(|file| path::split(&file.name).1)
            .filter(|old| path::fold(old) == name)
        {
            name = old;
        }
        let spelled = folder.split('/').fold(top.to_owned(), |above, segment| {
            let folder = path::join(&above, segment);
            self.folders.get(&path::normalise(&folder)).cloned().unwrap_or(folder)
        });
        path::join(&spelled, name)
    }
}
