//! A page's whole text, and all that is worked out from it when it is written.

use wikicell_markdown::{
    FrontMatter, Heading, Link, LinkKind, ending_of, join_front_matter, with_field,
};

use crate::{Markup, Secrets, path};

pub(super) const LONGEST_TITLE: usize = 300;
pub(super) const LONGEST_DESCRIPTION: usize = 2000;

pub struct PageFile {
    /// As written, and with the byte-order mark if there is one.
    pub(crate) front_matter: String,
    pub(crate) content: String,
    pub(crate) markup: Markup,
    pub(crate) fields: FrontMatter,
    pub(crate) outline: Vec<Heading>,
    pub(crate) links: Vec<Link>,
    pub(crate) passages: Vec<wikicell_markdown::Passage>,
    /// Whether the outline's offsets are into the scrubbed content, and so not to be kept.
    pub(crate) has_secrets: bool,
}

impl PageFile {
    /// The title and links come from the scrubbed content, because parsing can disguise a secret.
    pub fn parse(text: &str, markup: Markup, secrets: &Secrets) -> Self {
        let (front_matter, content) = wikicell_markdown::split_front_matter(text);
        let mut fields = FrontMatter::read(text);
        let mut seen = std::collections::HashSet::new();
        fields.tags = fields
            .tags
            .iter()
            .map(|tag| path::fold_tag(tag))
            .filter(|tag| seen.insert(tag.clone()))
            .collect();
        let scrubbed = secrets.scrub(content);
        let analysis = markup.analyse(&scrubbed);
        let mut links = analysis.links;
        links.extend(wikicell_markdown::property_links(&fields.properties));
        // PostgreSQL's text cannot hold NUL, and an inline image is no link.
        links.retain(|link| !link.target.contains('\0') && !link.target.starts_with("data:"));
        links.iter_mut().for_each(|link| drop(link.label.take_if(|label| label.contains('\0'))));
        Self {
            front_matter: front_matter.to_owned(),
            content: content.to_owned(),
            markup,
            fields,
            outline: analysis.outline,
            passages: analysis.passages,
            links,
            has_secrets: scrubbed != content,
        }
    }

    pub fn text(&self) -> String {
        [&*self.front_matter, &self.content].concat()
    }

    /// The same page, marked as a draft if it is not one.
    pub(crate) fn into_draft(self, secrets: &Secrets) -> Self {
        if self.is_draft() {
            return self;
        }
        let ending = ending_of(&self.text());
        // Front matter that cannot take a key gets another block before it, and nothing is lost.
        let text = match with_field(&self.front_matter, "draft", &true.into(), ending) {
            Some(front_matter) => join_front_matter(&front_matter, &self.content, ending),
            None => format!("---{ending}draft: true{ending}---{ending}{}", self.text()),
        };
        Self::parse(&text, self.markup, secrets)
    }

    /// The same page with these tags too, or else as a draft.
    pub(crate) fn with_tags<'t>(
        self,
        tags: impl Iterator<Item = &'t String>,
        secrets: &Secrets,
    ) -> Self {
        let new = Vec::from_iter(tags.filter(|tag| !self.fields.tags.contains(tag)).cloned());
        if new.is_empty() {
            return self;
        }
        let (all, ending) =
            ([FrontMatter::read(&self.front_matter).tags, new].concat(), ending_of(&self.text()));
        match with_field(&self.front_matter, "tags", &all.into(), ending) {
            Some(front_matter) => Self::parse(
                &join_front_matter(&front_matter, &self.content, ending),
                self.markup,
                secrets,
            ),
            None => self.into_draft(secrets),
        }
    }

    /// From the front matter, or else the first heading.
    pub fn title(&self) -> Option<&str> {
        let heading =
            self.outline.iter().map(|heading| &*heading.text).find(|text| !text.is_empty());
        self.fields.title.as_deref().or(heading).map(|title| shortened(title, LONGEST_TITLE))
    }

    pub fn description(&self) -> &str {
        shortened(self.fields.description.as_deref().unwrap_or_default(), LONGEST_DESCRIPTION)
    }

    pub fn is_draft(&self) -> bool {
        self.fields.draft
    }

    /// Why its tags or state could not be read, which makes it a draft.
    pub fn problem(&self) -> Option<&str> {
        self.fields.problem.as_deref()
    }

    /// Whether its front matter says when it was created and when it was changed.
    pub fn is_dated(&self) -> bool {
        self.fields.created().is_some() && self.fields.updated().is_some()
    }

    /// The targets of its links that start from the root.
    pub fn root_links(&self) -> impl Iterator<Item = &str> {
        let urls =
            self.links.iter().filter(|link| link.kind == LinkKind::Url).map(|link| &*link.target);
        urls.filter(|target| target.starts_with('/') && !target.starts_with("//"))
    }
}

/// Cuts between words where it can, so that half a secret is not left for scrubbing to miss.
pub(crate) fn shortened(text: &str, most: usize) -> &str {
    match text.char_indices().nth(most) {
        Some((end, _)) => text[..end].rsplit_once(' ').map_or(&text[..end], |(words, _)| words),
        None => text,
    }
}
