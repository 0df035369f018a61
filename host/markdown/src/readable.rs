//! The source with everything that readers do not see taken out.

use crate::unseen::{self, Kind, Unseen};

/// Markdown of what readers see. `include` gives the text of a synced block, if they may read it.
pub fn readable(source: &str, include: impl FnMut(&str) -> Option<String>) -> String {
    Readable::new(source, &unseen::scan(source).unseen, include).text
}

pub(crate) struct Readable {
    pub text: String,
    /// Pairs of an offset in `text` and the offset in the source that it was copied from.
    origins: Vec<(usize, usize)>,
}

impl Readable {
    pub fn new(
        source: &str,
        unseen: &[Unseen],
        mut include: impl FnMut(&str) -> Option<String>,
    ) -> Self {
        let mut text = String::with_capacity(source.len());
        let (mut origins, mut from) = (vec![(0, 0)], 0);
        for Unseen { range, kind } in unseen {
            text.push_str(&source[from..range.start]);
            match kind {
                Kind::Hidden => {}
                Kind::Tag(shown) => text.push_str(shown),
                Kind::Include(path) => text.push_str(include(path).unwrap_or_default().trim_end()),
            }
            from = range.end;
            // Leave no pile of empty lines where a block was.
            if text.is_empty() || text.ends_with("\n\n") || text.ends_with("\n\r\n") {
                from = source.len() - source[from..].trim_start_matches(['\r', '\n']).len();
            }
            origins.push((text.len(), from));
        }
        text.push_str(&source[from..]);
        Self { text, origins }
    }

    /// The place in the source that the byte at `offset` came from.
    pub fn origin(&self, offset: usize) -> usize {
        let run = self.origins.partition_point(|(start, _)| *start <= offset) - 1;
        let (start, source_start) = self.origins[run];
        source_start + offset - start
    }
}
