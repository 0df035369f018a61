//! Checking a repository, and taking it in for the first time.

use std::path::Path;

use wikicell_wiki::remote::Remote;
use wikicell_wiki::{Admin, Source};

use super::Progress;
use super::clone::Clone;
use super::tree::{Step, Tree};
use crate::history::History;
use crate::{Error, Options, Report, Result, source};

/// A longer name before the `@` of an HTTP URL is a token.
const LONGEST_USER: usize = 19;

/// It only pulls, so that there is time to remove it again before anything goes out.
pub async fn add(
    admin: &Admin,
    mut remote: Remote,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Report> {
    admin.require_no_remote().await?;
    (remote.url, remote.folder) = (checked_url(&remote.url)?, checked_folder(&remote.folder)?);
    let clone = Clone::new(admin.clone_folder(), &remote);
    clone.discard();
    let (source, advice) =
        look_at(admin, &clone, &remote, options).await.inspect_err(|_| clone.discard())?;
    admin.add_remote(&remote, &source).await?;
    let mut report = super::run(admin, false, false, progress).await?;
    report.advice.extend(advice);
    Ok(Report { readers: Some(admin.readers_of(&source).await?), ..report })
}

async fn look_at(
    admin: &Admin,
    clone: &Clone,
    remote: &Remote,
    options: &Options,
) -> Result<(Source, Vec<String>)> {
    for branch in [&remote.branch, &remote.push_branch] {
        if !clone.is_branch_name(branch).await? {
            return Err(Error::Options(format!("{branch:?} cannot be the name of a branch")));
        }
    }
    let commit = clone.fetch().await?.branch;
    let step =
        Step { before: None, commit: &commit, history: History::default(), is_wikijs: false };
    let mut survey = Tree::survey(clone, remote, step).await?.1;
    if !remote.folder.is_empty() && survey.listed.is_empty() {
        return Err(Error::Options(format!(
            "the branch {} has no pages or assets in the folder {:?}",
            remote.branch, remote.folder
        )));
    }
    Ok((source::settle(admin, &mut survey, options, true).await?, survey.report.advice))
}

/// The URL is kept and shown, so it holds no secret. A server may run in another folder.
fn checked_url(url: &str) -> Result<String> {
    let authority = url
        .split_once("://")
        .map(|(scheme, rest)| (scheme, rest.rsplit_once('@').unwrap_or_default().0));
    if authority.is_some_and(|(scheme, user)| {
        scheme != "file" && user.contains(':')
            || scheme.starts_with("http") && user.len() > LONGEST_USER && !user.contains('/')
    }) {
        return Err(Error::Options(
            "the URL holds a password or a token. Leave that out, and give it to git: by a credential helper (`git config --global credential.helper store`) or an SSH key".to_owned(),
        ));
    }
    match Path::new(url).canonicalize() {
        Ok(path) => Ok(path.display().to_string()),
        Err(_) if url.is_empty() || url.starts_with('-') || url.contains(char::is_control) => {
            Err(Error::Options(format!("{url:?} is neither a folder nor a git URL")))
        }
        Err(_) => Ok(url.to_owned()),
    }
}

fn checked_folder(folder: &str) -> Result<String> {
    let segments =
        Vec::from_iter(folder.split('/').filter(|segment| !matches!(*segment, "" | ".")));
    match segments.contains(&"..") {
        true => Err(Error::Options(
            "--folder names a folder within the repository, such as docs".to_owned(),
        )),
        false => Ok(segments.join("/")),
    }
}
