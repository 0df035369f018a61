//! Gives each file its locale and path, the same way every time.

use std::collections::{HashMap, HashSet};

use wikicell_wiki::{KnownFile, Placement, Source, path};

use crate::walk::{File, Kind};
use crate::{Note, Report, formats};

#[derive(Debug)]
pub(crate) struct Placed {
    pub file: File,
    pub placement: Placement,
    /// The path that it would have if no other file wanted that.
    pub first_choice: String,
    /// What it was when it was last imported, under this name or another.
    pub known: Option<KnownFile>,
}

impl Placed {
    /// Whether it needs a path: it is new or renamed, or the folder's locales have changed.
    pub fn needs_path(&self) -> bool {
        let Placement { locale, place, .. } = &self.placement;
        self.known.as_ref().is_none_or(|known| {
            known.is_gone || (&known.placement.locale, &known.placement.place) != (locale, place)
        })
    }
}

/// Takes each file's entry out of `known`.
pub(crate) fn place(
    files: Vec<File>,
    source: &Source,
    known: &mut HashMap<String, KnownFile>,
    report: &mut Report,
) -> Vec<Placed> {
    let mut placed = Vec::new();
    for file in files {
        let (placement, known) =
            (placement(&file.name, file.kind, source), known.remove(&file.name));
        if placement.place.len() > path::LONGEST_PATH {
            report.failed.push(Note::new(
                &file.name,
                format!("its path is longer than {} bytes", path::LONGEST_PATH),
            ));
        } else {
            placed.push(Placed { first_choice: placement.path.clone(), file, placement, known });
        }
    }
    placed
}

pub(crate) fn placement(name: &str, kind: Kind, source: &Source) -> Placement {
    let in_locale = name.split_once('/').map(|(top, rest)| (path::fold_locale(top), rest));
    let (locale, name) = match in_locale.filter(|(top, _)| source.locale_folders.contains(top)) {
        _ if kind == Kind::Asset => (String::new(), name),
        Some(in_locale) => in_locale,
        None => (source.locale.clone(), name),
    };
    // An HTML page is Markdown from now on.
    let name = formats::html_stem(name).map_or(name.to_owned(), |stem| format!("{stem}.md"));
    let place = path::join(&source.mount, &path::normalise(&name));
    let path = if kind == Kind::Page { path::of_file(&place) } else { path::unreserved(&place) };
    Placement { locale, place, path }
}

/// Gives other paths to the files that want the same one.
pub(crate) fn settle_claims(placed: &mut [Placed]) {
    let (mut new, old): (Vec<_>, Vec<_>) = placed.iter_mut().partition(|each| each.needs_path());
    let held = old.into_iter().filter_map(|each| each.known.as_ref());
    let mut claimed: HashSet<_> =
        held.map(|known| (known.placement.locale.clone(), known.placement.path.clone())).collect();
    let mut takes = |locale: &str, path: &str| claimed.insert((locale.to_owned(), path.to_owned()));
    new.sort_by_cached_key(|each| claim(&each.file.name));
    // Every first choice is served before any second one, which could be another file's first.
    new.retain(|each| !takes(&each.placement.locale, &each.placement.path));
    for Placed { placement, .. } in new {
        if let Some(stem) = path::page_stem(&placement.place) {
            placement.path = path::unreserved(stem);
        }
        placement.path = placement
            .numbered_paths()
            .find(|path| takes(&placement.locale, path))
            .expect("numbers do not run out");
    }
}

/// Sorts first the file with the better claim to a path: a page's own name before an index's,
/// and a name that is a path as it stands before one that had to be folded.
fn claim(file: &str) -> impl Ord + use<> {
    let stem = formats::page_stem(path::split(file).1).unwrap_or_default().to_lowercase();
    (
        path::INDEX_NAMES.iter().position(|name| *name == stem),
        path::unreserved(&path::normalise(file)) != file,
        file.to_owned(),
    )
}
