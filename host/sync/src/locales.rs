//! Tells top-level folders that are locales from those that are departments.

use std::collections::{BTreeMap, HashSet};

use wikicell_wiki::path;

use crate::walk::{File, Kind};

/// ISO 639-1.
const LANGUAGES: &str = "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de \
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia id ie ig ii ik io is \
    it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na \
    nb nd ne ng nl nn no nr nv ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr \
    ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu";

/// The top-level folders that hold pages, with the paths of those pages.
pub(crate) struct TopFolders(BTreeMap<String, HashSet<String>>);

impl TopFolders {
    pub fn of(files: &[File]) -> Self {
        let mut folders = BTreeMap::<String, HashSet<String>>::new();
        for (folder, rest) in files
            .iter()
            .filter(|file| file.kind == Kind::Page)
            .filter_map(|file| file.name.split_once('/'))
        {
            folders
                .entry(path::fold_locale(folder))
                .or_default()
                .insert(path::of_file(&path::normalise(rest)));
        }
        Self(folders)
    }

    pub fn has(&self, folder: &str) -> bool {
        self.0.contains_key(folder)
    }

    /// Those whose names are language tags: English first, and then the largest.
    pub fn named_like_locales(&self) -> Vec<String> {
        let mut names: Vec<String> =
            self.0.keys().filter(|name| is_language_tag(name)).cloned().collect();
        names.sort_by_key(|name| (name != "en", std::cmp::Reverse(self.0[name].len())));
        names
    }

    /// Whether all are language tags, and most pages outside the largest have a translation.
    pub fn are_locales(&self) -> bool {
        let largest = self.0.iter().max_by_key(|(_, pages)| pages.len()).map(|(name, _)| name);
        let (mut shared, mut all) = (0, 0);
        for (name, pages) in self.0.iter().filter(|(name, _)| Some(*name) != largest) {
            // Every folder may have a front page, so that says nothing.
            for page in pages.iter().filter(|page| *page != path::HOME) {
                all += 1;
                shared += usize::from(
                    self.0.iter().any(|(other, pages)| other != name && pages.contains(page)),
                );
            }
        }
        self.0.keys().all(|name| is_language_tag(name)) && shared * 2 > all
    }
}

/// A language, and then only a script or a region, so that `to-do-lists` is none.
pub(crate) fn is_language_tag(name: &str) -> bool {
    let mut parts = name.split('-');
    let is_subtag =
        |part: &str| matches!(part, "hans" | "hant" | "latn" | "cyrl" | "419") || part.len() == 2;
    path::locale(name).is_ok()
        && parts.next().is_some_and(|language| LANGUAGES.split(' ').any(|known| known == language))
        && parts.all(is_subtag)
}
