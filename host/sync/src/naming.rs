//! Names the files of pages and assets that were made or moved in the wiki.

use std::collections::{HashMap, HashSet};

use wikicell_wiki::{KnownFile, Outgoing, Placement, Source, Standing, path};

use crate::formats;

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
    /// Each file comes with whether it keeps its name from others.
    pub fn new<'f>(source: &'s Source, files: impl Iterator<Item = (&'f KnownFile, bool)>) -> Self {
        let mut namer = Self {
            source,
            folders: HashMap::new(),
            locale_folders: HashMap::new(),
            taken: HashSet::new(),
        };
        for (file, stays) in files {
            for folder in file.name.match_indices('/').map(|(end, _)| &file.name[..end]) {
                namer.folders.entry(path::normalise(folder)).or_insert_with(|| folder.to_owned());
            }
            if let Some((top, _)) = file.name.split_once('/')
                && source.locale_folders.contains(&file.placement.locale)
                && path::fold_locale(top) == file.placement.locale
            {
                namer.locale_folders.insert(file.placement.locale.clone(), top.to_owned());
            }
            namer.taken.extend((stays && !file.is_gone).then(|| file.name.to_lowercase()));
        }
        namer
    }

    /// The name that it has, if that still fits. An edited HTML page goes out as Markdown.
    pub fn name(&mut self, item: &Outgoing) -> String {
        let own = item.file.as_ref().filter(|file| !file.is_gone).map(|file| &file.name);
        let fits = |own: &&String| match item.standing {
            Standing::Unnamed => false,
            Standing::Unchanged => true,
            _ => formats::html_stem(own).is_none() || !item.is_present(),
        };
        if let Some(own) = own.filter(fits) {
            return own.clone();
        }
        self.choices(item.file.as_ref(), &item.placement)
            .find(|name| Some(name) == own || self.take(name))
            .expect("numbers do not run out")
    }

    /// The best first, without end.
    pub fn choices(
        &self,
        file: Option<&KnownFile>,
        placement: &Placement,
    ) -> impl Iterator<Item = String> + use<> {
        let wished = self.wish(file, placement);
        std::iter::once(wished.clone()).chain((2..).map(move |number| {
            let (stem, extension) = wished.rsplit_once('.').unwrap_or((&wished, ""));
            format!("{stem}-{number}.{extension}")
        }))
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(&name.to_lowercase())
    }

    /// Says whether it was free.
    pub fn take(&mut self, name: &str) -> bool {
        self.taken.insert(name.to_lowercase())
    }

    fn wish(
        &self,
        file: Option<&KnownFile>,
        Placement { locale, place, .. }: &Placement,
    ) -> String {
        let within = path::below(place, &self.source.mount)
            .filter(|rest| !rest.is_empty())
            .unwrap_or("index.md");
        let top = match self.locale_folders.get(locale) {
            Some(folder) => folder,
            None if locale.is_empty() || *locale == self.source.locale => "",
            None => locale,
        };
        let (folder, mut name) = path::split(within);
        if let Some(old) =
            file.map(|file| path::split(&file.name).1).filter(|old| path::fold(old) == name)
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
