//! Lines as CommonMark counts them: ended by LF, CRLF or a lone CR.

use std::ops::Range;

use comrak::nodes::{LineColumn, Sourcepos};

/// The lines of `text`, each with its ending.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let length = match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
            Some(at) if text[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => text.len(),
        };
        let line;
        (line, text) = text.split_at(length);
        (length > 0).then_some(line)
    })
}

/// Turns the parser's lines and columns into byte offsets.
pub(crate) struct LineIndex<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> LineIndex<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut starts = vec![0];
        starts.extend(lines(text).scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        }));
        Self { text, starts }
    }

    /// Where the 1-based `line` starts.
    pub fn line_start(&self, line: usize) -> usize {
        *self.starts.get(line.saturating_sub(1)).unwrap_or(&self.text.len())
    }

    pub fn start_of_line_at(&self, offset: usize) -> usize {
        self.line_start(self.starts.partition_point(|start| *start <= offset))
    }

    pub fn range(&self, position: Sourcepos) -> Range<usize> {
        let start = self.offset(position.start).saturating_sub(1);
        let start = self.text.floor_char_boundary(start);
        start..self.text.ceil_char_boundary(self.offset(position.end)).max(start)
    }

    fn offset(&self, at: LineColumn) -> usize {
        (self.line_start(at.line) + at.column).min(self.text.len())
    }
}
