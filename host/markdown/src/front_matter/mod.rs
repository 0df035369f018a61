//! Front matter as people really write it, mistakes included.

mod entries;
mod fields;
mod write;
mod yaml;

pub use fields::{FrontMatter, parse_time};
pub use write::{is_property_name, join_front_matter, with_field};

use crate::lines::lines;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Yaml,
    Toml,
}

/// The block that opens a file.
struct Block<'t> {
    format: Format,
    /// What stands between the fences.
    inside: &'t str,
    /// Where that starts.
    start: usize,
    /// Where the content starts; `None` when the closing fence is missing.
    end: Option<usize>,
}

impl<'t> Block<'t> {
    fn find(file: &'t str) -> Option<Self> {
        let rest = file.trim_start_matches(['\u{feff}', '\r', '\n', ' ', '\t']);
        let mut lines = lines(rest);
        let fence = lines.next()?;
        let (format, closers): (_, &[&str]) = match fence.trim_end() {
            "---" => (Format::Yaml, &["---", "..."]),
            "+++" => (Format::Toml, &["+++"]),
            _ => return None,
        };
        let start = file.len() - rest.len() + fence.len();
        let mut at = start;
        for line in lines {
            if closers.contains(&line.trim_end()) {
                let block =
                    Self { format, inside: &file[start..at], start, end: Some(at + line.len()) };
                return block.holds_keys().then_some(block);
            }
            at += line.len();
        }
        let paragraph: usize = self::lines(&file[start..])
            .take_while(|line| !line.trim().is_empty())
            .map(str::len)
            .sum();
        Some(Self { format, inside: &file[start..start + paragraph], start, end: None })
    }

    /// Tells front matter from a page that opens with a horizontal rule.
    fn holds_keys(&self) -> bool {
        let mut written = lines(self.inside).map(str::trim).filter(|line| !line.is_empty());
        let Some(first) = written.clone().find(|line| !line.starts_with('#')) else {
            return written.next().is_none();
        };
        self.format == Format::Toml
            || entries::key_of(first, self.format).is_some()
            || written.any(|line| entries::decides_access(line, self.format))
            || yaml::parse(self.inside).is_some()
    }
}

/// Parts a file into its front matter, as written, and its content. A byte-order mark goes with
/// the front matter.
pub fn split_front_matter(file: &str) -> (&str, &str) {
    let mark = file.len() - file.trim_start_matches('\u{feff}').len();
    file.split_at(Block::find(file).and_then(|block| block.end).unwrap_or(mark))
}
