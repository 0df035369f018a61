//! Commits into versions.

use wikicell_wiki::remote::Landed;
use wikicell_wiki::{Source, path};

use super::Job;
use super::blobs::Blobs;
use super::clone::Tips;
use super::tree::{Step, Tree};
use crate::files::check_size;
use crate::history::History;
use crate::import::import_survey;
use crate::locales::is_language_tag;
use crate::survey::Survey;
use crate::walk::Kind;
use crate::{Error, Note, Options, Result, formats, layout, source};

const FILES_PER_TRANSACTION: usize = 128;

impl Job<'_> {
    /// Unless `is_continued`, the history was rewritten, and `tip` is taken in one step.
    pub(super) async fn pull(&mut self, tip: &str, is_continued: bool) -> Result<()> {
        let way = match &self.pulled {
            Some(pulled) if pulled == tip => return Ok(()),
            Some(pulled) if is_continued => {
                self.clone.way(pulled, tip, &self.round.address()).await?
            }
            _ => vec![tip.to_owned()],
        };
        let mut before = self.pulled.clone();
        if !is_continued && !self.clone.has(before.as_deref().unwrap_or(tip)).await? {
            before = None;
        }
        for commit in way {
            self.take_commit(before.as_deref(), &commit, tip).await?;
            self.round.set_pulled(&commit).await?;
            (before, self.pulled) = (Some(commit.clone()), Some(commit));
        }
        Ok(())
    }

    async fn take_commit(&mut self, before: Option<&str>, commit: &str, tip: &str) -> Result<()> {
        let (remote, mut source) = (&self.round.remote, self.round.source().await?);
        let history = self
            .clone
            .history(commit, before.as_slice(), &remote.folder, &self.round.address())
            .await?;
        let step = Step { before, commit, history, is_wikijs: source.is_wikijs };
        let (tree, survey) = Tree::survey(&self.clone, remote, step).await?;
        if survey.deleted.as_ref().is_some_and(|deleted| !deleted.is_empty())
            && !self.has_pages(tip).await?
        {
            let place = if remote.folder.is_empty() {
                "at all".to_owned()
            } else {
                format!("in {}", remote.folder)
            };
            return Err(Error::Remote(format!(
                "the branch {} has no pages {place} any more, and none was deleted for that. If they have moved, remove the sync and add it with their --folder",
                remote.branch
            )));
        }
        // A translation that has been started since joins the others.
        let is_new_locale =
            |top: String| is_language_tag(&top) && !source.locale_folders.contains(&top);
        let mut tops = survey.listed.iter().filter_map(|file| file.name.split_once('/'));
        if before.is_some()
            && !source.locale_folders.is_empty()
            && tops.any(|(top, _)| is_new_locale(path::fold_locale(top)))
        {
            let whole =
                Step { before: None, commit, history: History::default(), is_wikijs: false };
            let mut whole = Tree::survey(&self.clone, remote, whole).await?.1;
            source = source::settle(self.admin, &mut whole, &Options::default(), true).await?;
        }
        self.recognise(&survey, &source).await?;
        let report = import_survey(self.admin, survey, source, Vec::new(), self.progress).await?;
        if tree.has_failed() {
            return Err(Error::Clone("a file could not be read from it".to_owned()));
        }
        self.report.add(report);
        Ok(())
    }

    async fn has_pages(&self, commit: &str) -> Result<bool> {
        let files = self.clone.differences(None, commit, &self.round.remote.folder).await?;
        Ok(files
            .iter()
            .any(|file| formats::page_stem(&String::from_utf8_lossy(&file.name)).is_some()))
    }

    async fn recognise(&self, survey: &Survey, source: &Source) -> Result<()> {
        let awaited = self.round.awaited_files().await?;
        let files =
            Vec::from_iter(survey.listed.iter().filter(|file| awaited.contains(&file.name)));
        for files in files.chunks(FILES_PER_TRANSACTION) {
            let landed = files.iter().filter_map(|file| {
                let text = formats::page_text(&file.name, &survey.files.read(&file.name).ok()?)
                    .ok()?
                    .into_owned();
                Some(Landed {
                    file: file.name.clone(),
                    placement: layout::placement(&file.name, Kind::Page, source),
                    text,
                })
            });
            self.round
                .recognise(&Vec::from_iter(landed), survey.deleted.as_deref().unwrap_or_default())
                .await?;
        }
        Ok(())
    }

    /// What others have changed in pages on the push branch, as a pull request's reviewers do.
    pub(super) async fn take_amendments(&mut self, tips: &Tips) -> Result<()> {
        let (Some(own), Some(pushed), Some(pulled)) = (&tips.own, &self.pushed, &self.pulled)
        else {
            return Ok(());
        };
        if own == pushed || !self.clone.holds(own, pushed).await? || !self.clone.has(pulled).await?
        {
            return Ok(());
        }
        let history = self
            .clone
            .history(own, &[pushed, pulled], &self.round.remote.folder, &self.round.address())
            .await?;
        let (blobs, folder) = (Blobs::open(&self.clone)?, &self.round.remote.folder);
        for changed in self.clone.differences(Some(pushed), own, folder).await? {
            let whole = String::from_utf8_lossy(&changed.name);
            let name = path::below(&whole, folder).filter(|name| path::page_stem(name).is_some());
            let (Some(name), Some(commit), Some(before), Some(after)) =
                (name, history.commit(&whole), changed.before, changed.after)
            else {
                continue;
            };
            let sizes = self.clone.sizes([&before, &after].into_iter()).await?;
            let fits = after.is_file() && sizes.iter().all(|size| check_size(name, *size).is_ok());
            let text = |id| String::from_utf8(fits.then(|| blobs.read(id).ok())??).ok();
            let is_merged = match text(&before.id).zip(text(&after.id)) {
                Some((before, after)) => self.round.amend(name, &before, &after, commit).await?,
                None => false,
            };
            let branch = &self.round.remote.push_branch;
            let note = format!(
                "its change on the branch {branch} clashes with the page's, which stands; the other text is in the commit {own:.10}"
            );
            self.report.pages.merged += usize::from(is_merged);
            self.report.notes.extend((!is_merged).then(|| Note::new(name, note)));
        }
        self.round.set_pushed(own).await?;
        self.pushed = Some(own.clone());
        Ok(())
    }
}
