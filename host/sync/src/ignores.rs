//! What `.gitignore` files leave out.

use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::folder::Folder;

/// Whether a walk would pass over the file `name`.
pub(crate) fn covers(folder: &Folder, name: &str) -> bool {
    let (mut ignores, mut within) = (inherited(&folder.path), PathBuf::new());
    name.split('/').any(|segment| {
        ignores.push(gitignore(
            &folder.path.join(&within),
            &folder.root.read(within.join(".gitignore")).unwrap_or_default(),
        ));
        within.push(segment);
        is_ignored(&ignores, &folder.path.join(&within), within != Path::new(name))
    })
}

pub(crate) fn is_ignored(ignores: &[Gitignore], path: &Path, is_folder: bool) -> bool {
    let verdicts = ignores.iter().rev().map(|rules| rules.matched(path, is_folder));
    verdicts
        .into_iter()
        .find(|verdict| !verdict.is_none())
        .is_some_and(|verdict| verdict.is_ignore())
}

pub(crate) fn gitignore(folder: &Path, rules: &[u8]) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in String::from_utf8_lossy(rules).trim_start_matches('\u{feff}').lines() {
        // git passes over a pattern that it cannot read, too.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// The rules of the repository that `folder` is part of. One that ignores `folder` has no say in it.
pub(crate) fn inherited(folder: &Path) -> Vec<Gitignore> {
    let Some(depth) = folder.ancestors().position(|ancestor| ancestor.join(".git").exists()) else {
        return Vec::new();
    };
    let chain: Vec<PathBuf> = folder.ancestors().take(depth + 1).map(Path::to_owned).collect();
    let mut ignores = Vec::new();
    for pair in chain.windows(2).rev() {
        let (child, parent) = (&pair[0], &pair[1]);
        ignores
            .push(gitignore(parent, &std::fs::read(parent.join(".gitignore")).unwrap_or_default()));
        if is_ignored(&ignores, child, true) {
            return Vec::new();
        }
    }
    ignores
}
