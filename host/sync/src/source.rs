//! Settles where a folder goes in the wiki, and in which locales.

use std::path::Path;

use wikicell_wiki::{Admin, Source, path};

use crate::locales::TopFolders;
use crate::survey::Survey;
use crate::walk::{File, Kind};
use crate::{Error, Result, formats};

/// What is left out is as at the folder's last import, or else worked out from the folder.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The path to import under.
    pub into: Option<String>,
    /// Of the files outside locale folders.
    pub locale: Option<String>,
    /// The top-level folders that are locales.
    pub locales: Option<Vec<String>>,
}

/// A repository takes the place of a checkout of it that was imported before.
pub(crate) async fn settle(
    admin: &Admin,
    survey: &mut Survey,
    options: &Options,
    is_synced: bool,
) -> Result<Source> {
    let (folder, files, report) = (survey.location.clone(), &survey.listed[..], &mut survey.report);
    let into = options.into.as_deref().map(path::normalise);
    if into.as_ref().is_some_and(|into| into.starts_with('_')) {
        return Err(Error::Options(
            "a path that starts with _ belongs to the server; give --into another".to_owned(),
        ));
    }
    let before = earlier(admin, &folder, into.as_deref(), files, is_synced).await?;

    let top = TopFolders::of(files);
    let locale_folders = match (&options.locales, &before) {
        (Some(named), _) => checked(named, &top, before.as_ref())?,
        (None, Some(before)) if before.locale_folders.is_empty() => Vec::new(),
        // A translation that has been started since joins the others.
        (None, Some(before)) => {
            let is_new = |name: &String| top.are_locales() && !before.locale_folders.contains(name);
            before
                .locale_folders
                .iter()
                .cloned()
                .chain(top.named_like_locales().into_iter().filter(is_new))
                .collect()
        }
        (None, None) if top.are_locales() => top.named_like_locales(),
        (None, None) => {
            let doubtful = top.named_like_locales().join(",");
            let advice = format!(
                "If the top-level folders {doubtful} are locales, import again with --locales {doubtful}."
            );
            report.advice.extend((!doubtful.is_empty()).then_some(advice));
            Vec::new()
        }
    };

    let is_in_a_folder = |file: &File| {
        file.name
            .split_once('/')
            .is_some_and(|(top, _)| locale_folders.contains(&path::fold_locale(top)))
    };
    let has_own_pages = options.locales.is_some()
        && files.iter().any(|file| file.kind == Kind::Page && !is_in_a_folder(file));
    let locale = match (&options.locale, &before, locale_folders.first()) {
        (Some(named), ..) => path::locale(named)?,
        (None, Some(before), _)
            if before.locale_folders == locale_folders
                || has_own_pages
                || locale_folders.is_empty() =>
        {
            before.locale.clone()
        }
        (None, _, Some(first)) if !has_own_pages => first.clone(),
        _ => admin.door().await?.settings().primary_locale().to_owned(),
    };
    let is_wikijs = before.as_ref().is_some_and(|before| before.is_wikijs)
        || formats::is_wikijs(files, &*survey.files);
    let (mount, link_prefix) = before.map_or_else(
        || (into.unwrap_or_default(), String::new()),
        |before| (before.mount, before.link_prefix),
    );
    Ok(Source { folder, mount, locale, locale_folders, link_prefix, is_wikijs, is_synced })
}

fn checked(named: &[String], top: &TopFolders, before: Option<&Source>) -> Result<Vec<String>> {
    let named = named.iter().filter(|name| !name.is_empty()).map(|name| path::locale(name));
    let locales = named.collect::<Result<Vec<_>, _>>()?;
    let was_known =
        |locale: &String| before.is_some_and(|before| before.locale_folders.contains(locale));
    // A Wiki.js export keeps its primary locale at the root, so one named folder may be missing.
    match locales.is_empty() || locales.iter().any(|locale| top.has(locale) || was_known(locale)) {
        true => Ok(locales),
        false => Err(Error::Options(format!(
            "--locales names top-level folders, and there is none called {}",
            locales.join(" or ")
        ))),
    }
}

/// The folder's last import, if it had one.
async fn earlier(
    admin: &Admin,
    folder: &str,
    into: Option<&str>,
    files: &[File],
    is_synced: bool,
) -> Result<Option<Source>> {
    let sources = admin.sources().await?;
    let place = |source: &Source| {
        if source.mount.is_empty() {
            "the wiki's root".to_owned()
        } else {
            format!("{:?}", source.mount)
        }
    };
    if let Some(same) = sources.iter().find(|source| source.folder == folder) {
        if into.is_some_and(|into| into != same.mount) {
            return Err(Error::Options(format!(
                "this folder is imported into {} already; leave --into out",
                place(same)
            )));
        }
        return Ok(Some(same.clone()));
    }
    let Some(other) = sources.into_iter().find(|source| source.mount == into.unwrap_or_default())
    else {
        return Ok(None);
    };
    if other.is_synced {
        return Err(Error::Options(format!(
            "{} stays in step with the repository {}; give this folder a path of its own with --into PATH",
            place(&other),
            other.folder
        )));
    }
    // The same files, and nothing left where they were: the folder has moved.
    let mut known = admin.files_of(&other).await?;
    known.retain(|known| !known.is_gone);
    let still_here = known
        .iter()
        .filter(|known| files.binary_search_by(|file| file.name.cmp(&known.name)).is_ok())
        .count();
    if known.is_empty() {
        return Ok(None);
    }
    if still_here * 2 > known.len() && (is_synced || !Path::new(&other.folder).exists()) {
        return Ok(Some(other));
    }
    let (place, folder) = (place(&other), other.folder);
    Err(Error::Options(format!(
        "{place} holds the folder {folder:?}; give this one a path of its own with --into PATH"
    )))
}
