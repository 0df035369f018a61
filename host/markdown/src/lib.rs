//! Markdown as the wiki reads it: front matter, outline, links and the text that readers see.
//!
//! Everything here is a function of the text alone, and offsets are bytes into that text.

mod analysis;
mod front_matter;
mod html;
mod lines;
mod links;
mod outline;
mod readable;
mod syntax;
mod unseen;

pub use analysis::{Analysis, Passage, analyse};
pub use front_matter::{FrontMatter, parse_time, split_front_matter};
pub use links::{Link, LinkKind, property_links};
pub use outline::{Heading, SectionError, find_section};
pub use readable::readable;
