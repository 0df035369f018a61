use std::borrow::Cow;

use crate::{Analysis, asciidoc};

/// What a page's text is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Markup {
    #[default]
    Markdown,
    AsciiDoc,
}

impl Markup {
    pub fn of_file(name: &str) -> Self {
        match name.rsplit_once('.') {
            Some((_, extension)) if extension.eq_ignore_ascii_case("adoc") => Self::AsciiDoc,
            _ => Self::Markdown,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Markdown => "Markdown",
            Self::AsciiDoc => "AsciiDoc",
        }
    }

    pub fn analyse(self, source: &str) -> Analysis {
        match self {
            Self::Markdown => crate::analyse(source),
            Self::AsciiDoc => asciidoc::analyse(source),
        }
    }

    /// For showing it. Offsets into this are not offsets into the source.
    pub fn to_markdown(self, source: &str) -> Cow<'_, str> {
        match self {
            Self::Markdown => source.into(),
            Self::AsciiDoc => asciidoc::convert(source).markdown.into(),
        }
    }
}
