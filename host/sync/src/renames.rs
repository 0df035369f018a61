//! Tells a renamed file from one that was deleted and another that is new.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use wikicell_wiki::{Import, KnownFile, hash_file, path};

use crate::Result;
use crate::files::Files;
use crate::formats;
use crate::layout::Placed;
use crate::walk::Kind;

/// A line that more of the missing files have says little, and would make the search quadratic.
const MOST_SHARERS: usize = 20;

/// Gives new page files the entries of those `missing` ones that they were renamed from.
pub(crate) async fn pair(
    placed: &mut [Placed],
    missing: Vec<KnownFile>,
    files: &dyn Files,
    import: &Import,
) -> Result<Vec<KnownFile>> {
    let is_new = |each: &&mut Placed| each.file.kind == Kind::Page && each.known.is_none();
    let mut new: Vec<&mut Placed> = placed.iter_mut().filter(is_new).collect();
    if new.is_empty() || missing.iter().all(|old| old.placement.locale.is_empty()) {
        return Ok(missing);
    }
    let hasher = RandomState::new();
    let lines = |text: &str| -> HashSet<u64> {
        text.lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(|line| hasher.hash_one(line))
            .collect()
    };
    let (mut by_hash, mut by_path, mut by_line) =
        (HashMap::<_, Vec<_>>::new(), HashMap::new(), HashMap::<_, Vec<_>>::new());
    let mut lengths = vec![0; missing.len()];
    for (at, old) in missing.iter().enumerate().filter(|(_, old)| !old.placement.locale.is_empty())
    {
        by_hash.entry(&old.hash).or_default().push(at);
        by_path.insert((&old.placement.locale, &old.placement.path), at);
        let lines = lines(&import.known_text(&old.name).await?);
        lengths[at] = lines.len();
        lines.into_iter().for_each(|line| by_line.entry(line).or_default().push(at));
    }

    // Each has a score, the new file's place and the old one's. Likeness scores up to 100.
    let mut pairs = Vec::new();
    for (at, each) in new.iter().enumerate() {
        let Ok(bytes) = files.read(&each.file.name) else { continue };
        let shared_ending = |old: usize| {
            missing[old]
                .name
                .rsplit('/')
                .zip(each.file.name.rsplit('/'))
                .take_while(|(one, other)| one == other)
                .count()
        };
        let same = by_hash.get(&hash_file(&bytes)).into_iter().flatten();
        pairs.extend(same.take(50 * MOST_SHARERS).map(|old| (300 + shared_ending(*old), at, *old)));
        pairs.extend(
            by_path.get(&(&each.placement.locale, &each.placement.path)).map(|old| (200, at, *old)),
        );
        let (lines, mut shared) = (
            lines(&formats::page_text(&each.file.name, &bytes).unwrap_or_default()),
            HashMap::<usize, usize>::new(),
        );
        for sharers in lines
            .iter()
            .filter_map(|line| by_line.get(line))
            .filter(|sharers| sharers.len() <= MOST_SHARERS)
        {
            sharers.iter().for_each(|old| *shared.entry(*old).or_default() += 1);
        }
        let likeness = shared
            .into_iter()
            .map(|(old, count)| (100 * count / lines.len().max(lengths[old]), at, old));
        let keeps_name =
            |old: usize| path::split(&missing[old].name).1 == path::split(&each.file.name).1;
        pairs.extend(
            likeness.filter(|(score, _, old)| *score > 50 || *score >= 25 && keeps_name(*old)),
        );
    }
    pairs.sort_unstable_by_key(|(score, new, old)| (std::cmp::Reverse(*score), *new, *old));
    let mut missing: Vec<Option<KnownFile>> = missing.into_iter().map(Some).collect();
    for (_, at, old) in pairs {
        if new[at].known.is_none() {
            new[at].known = missing[old].take();
        }
    }
    Ok(missing.into_iter().flatten().collect())
}
