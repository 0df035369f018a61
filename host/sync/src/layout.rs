//! Gives each file its locale and path, the same way every time.

use std::collections::HashSet;

use wikicell_wiki::{Import, Source, path};

use crate::walk::{File, Kind};
use crate::{Note, Report};

#[derive(Debug)]
pub(crate) struct Placed {
    pub file: File,
    /// Empty for an asset.
    pub locale: String,
    /// Where the file lies in the wiki's tree, extension and all.
    pub place: String,
    pub path: String,
    /// What it was when it was last imported.
    pub known_hash: Option<String>,
}

pub(crate) fn place(
    files: Vec<File>,
    source: &Source,
    import: &Import,
    report: &mut Report,
) -> Vec<Placed> {
    let mut placed = Vec::new();
    for file in files {
        let wished = wish(file, source, import);
        if wished.place.len() > path::LONGEST_PATH {
            report.failed.push(Note::new(
                &wished.file.name,
                format!("its path is longer than {} bytes", path::LONGEST_PATH),
            ));
        } else {
            placed.push(wished);
        }
    }
    let mut new: Vec<&mut Placed> =
        placed.iter_mut().filter(|each| each.known_hash.is_none()).collect();
    new.sort_by_cached_key(|each| claim(&each.file.name));
    let mut claimed = HashSet::new();
    let mut takes = |locale: &str, path: &str| {
        let is_taken =
            if locale.is_empty() { import.has_asset(path) } else { import.has_page(locale, path) };
        !is_taken && claimed.insert((locale.to_owned(), path.to_owned()))
    };
    // Every first choice is served before any second one, which could be another file's first.
    new.retain(|each| !takes(&each.locale, &each.path));
    for loser in new {
        let path = alternatives(loser)
            .find(|path| takes(&loser.locale, path))
            .expect("numbers do not run out");
        report.notes.push(Note::new(
            &loser.file.name,
            format!("{} is taken, so it is at {path}", loser.path),
        ));
        loser.path = path;
    }
    placed
}

fn wish(file: File, source: &Source, import: &Import) -> Placed {
    let in_locale = file.name.split_once('/').map(|(top, rest)| (path::fold_locale(top), rest));
    let (locale, name) = match in_locale.filter(|(top, _)| source.locale_folders.contains(top)) {
        _ if file.kind == Kind::Asset => (String::new(), &*file.name),
        Some(in_locale) => in_locale,
        None => (source.locale.clone(), &*file.name),
    };
    let place = path::join(&source.mount, &path::normalise(name));
    let path =
        if file.kind == Kind::Page { path::of_file(&place) } else { path::unreserved(&place) };
    Placed {
        known_hash: import.known_hash(&file.name).map(str::to_owned),
        file,
        locale,
        place,
        path,
    }
}

/// Sorts first the file with the better claim to a path: a page's own name before an index's,
/// and a name that is a path as it stands before one that had to be folded.
fn claim(file: &str) -> impl Ord + use<> {
    let stem = path::page_stem(path::split(file).1).unwrap_or_default().to_lowercase();
    (
        path::INDEX_NAMES.iter().position(|name| *name == stem),
        path::unreserved(&path::normalise(file)) != file,
        file.to_owned(),
    )
}

fn alternatives(loser: &Placed) -> impl Iterator<Item = String> + use<> {
    let (stem, extension) = match loser.file.kind {
        Kind::Page => {
            (path::unreserved(path::page_stem(&loser.place).unwrap_or_default()), String::new())
        }
        Kind::Asset => loser
            .path
            .rsplit_once('.')
            .map(|(stem, end)| (stem.to_owned(), format!(".{end}")))
            .unwrap_or_default(),
    };
    (1..).map(move |number| {
        if number == 1 {
            format!("{stem}{extension}")
        } else {
            format!("{stem}-{number}{extension}")
        }
    })
}
