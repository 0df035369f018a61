//! Markdown as the wiki reads it: front matter, outline, links, the text that readers see, and safe HTML.
//!
//! Everything here is a function of the text alone, and offsets are bytes into that text.

mod analysis;
mod asciidoc;
mod diff;
mod edit;
mod endings;
mod from_html;
mod front_matter;
mod guarded;
mod html;
mod images;
mod lines;
mod links;
mod markup;
mod merge;
mod outline;
mod readable;
mod render;
mod retarget;
mod syntax;
mod unseen;

pub use analysis::{Analysis, Passage, analyse};
pub use diff::{DiffLine, changed_lines, unified_diff, word_diff};
pub use edit::{Mismatch, replace_once};
pub use endings::{ending_of, unify_endings, with_endings_of};
pub use from_html::{convert_html_page, is_html_page};
pub use front_matter::{
    FrontMatter, is_property_name, join_front_matter, parse_time, split_front_matter, with_field,
};
pub use guarded::guarded_blocks;
pub use images::undescribed_images;
pub use links::{Link, LinkKind, property_links};
pub use markup::Markup;
pub use merge::{Clash, Merged, merge};
pub use outline::{Heading, SectionError, find_section, slug};
pub use readable::readable;
pub use render::{Painter, Piece, Rendered, escape, render, unsanitised};
pub use retarget::retarget;
