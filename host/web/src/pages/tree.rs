//! The sidebar: the tree, opened along one path. Its size does not grow with the wiki's.

use wikicell_wiki::{Child, Locator, Permission, Reader, Seen, escape, path};

use crate::fields::with_query;
use crate::frame::{href_at, icon, page_icon};
use crate::visit::Visitor;

const MOST_PER_FOLDER: usize = 30;
const DEEPEST: usize = 8;

/// A step of the way to a page.
pub(super) struct Crumb {
    pub href: String,
    pub label: String,
}

impl Visitor {
    pub fn sees_pages(&self) -> bool {
        self.door.reader().is_ok_and(|reader| reader.sees_pages())
    }

    pub fn tree(&self, locale: &str, current: &str) -> String {
        let Some(reader) =
            self.door.reader().ok().filter(|reader| self.is_signed_in() || reader.sees_pages())
        else {
            return String::new();
        };
        let mut html = "<ul class=\"shortcuts\">".to_owned();
        let new = with_query("/_new", [("locale", locale)]);
        let new = self
            .door
            .may_at(Permission::WritePages, locale, "")
            .then_some((&*new, "plus", "New page"));
        let glossary = with_query("/_glossary", [("locale", locale)]);
        let glossary = self
            .door
            .glossary(Some(locale), Permission::ReadGlossary)
            .is_ok()
            .then_some((&*glossary, "book-a", "Glossary"));
        for (href, name, label) in [
            ("/", "house", "Home"),
            ("/_recent", "clock", "Recent changes"),
            ("/_tags", "tag", "Tags"),
        ]
        .into_iter()
        .chain(glossary)
        .chain(new)
        {
            html.extend(["<li><a href=\"", href, "\">", &icon(name).0, label, "</a></li>"]);
        }
        html.push_str("</ul>");
        branch(&mut html, reader, locale, "", current);
        html
    }
}

fn branch(html: &mut String, reader: Reader, locale: &str, folder: &str, current: &str) {
    let Ok(mut children) = reader.first_children(folder, locale, MOST_PER_FOLDER) else { return };
    let has_more = children.total > children.items.len();
    let next = path::below(current, folder)
        .and_then(|rest| rest.split('/').next())
        .filter(|name| !name.is_empty())
        .map(|name| path::join(folder, name));
    if let Some(path) = next
        .clone()
        .filter(|next| has_more && children.items.iter().all(|child| child.path != *next))
    {
        let is_folder = reader.first_children(&path, locale, 1).is_ok_and(|inner| inner.total > 0);
        let page = page_at(reader, locale, &path);
        children.items.extend((is_folder || page.is_some()).then_some(Child {
            page,
            path,
            is_folder,
        }));
    }
    html.push_str("<ul class=\"tree\">");
    for child in children.items.iter().filter(|child| child.is_folder || child.path != path::HOME) {
        let is_open = child.is_folder && next.as_ref() == Some(&child.path);
        html.push_str("<li><a href=\"");
        escape(html, &href_at(locale, &child.path));
        html.push_str(if is_open {
            "\" class=\"folder open"
        } else if child.is_folder {
            "\" class=\"folder"
        } else {
            ""
        });
        html.push_str(if child.path == current { "\" aria-current=\"page\">" } else { "\">" });
        html.extend(child.page.as_ref().map(|page| page_icon(page).0));
        escape(html, &label(&child.path, child.page.as_ref()));
        html.push_str("</a>");
        if is_open && child.path.matches('/').count() < DEEPEST {
            branch(html, reader, locale, &child.path, current);
        }
        html.push_str("</li>");
    }
    if has_more {
        html.push_str("<li><a class=\"more\" href=\"");
        escape(html, &href_at(locale, folder));
        html.push_str("?list\">Show all…</a></li>");
    }
    html.push_str("</ul>");
}

pub(super) fn crumbs(reader: Reader, locale: &str, path: &str) -> Vec<Crumb> {
    let folders = path.match_indices('/').take(DEEPEST).map(|(end, _)| &path[..end]);
    folders
        .map(|folder| Crumb {
            href: href_at(locale, folder),
            label: label(folder, page_at(reader, locale, folder).as_ref()),
        })
        .collect()
}

/// A folder without a page goes by its name.
pub(super) fn label(path: &str, page: Option<&Seen>) -> String {
    let name = || {
        let mut letters =
            path::split(path).1.chars().map(|letter| if letter == '-' { ' ' } else { letter });
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
    };
    page.map_or_else(name, |page| page.title().to_owned())
}

fn page_at(reader: Reader, locale: &str, path: &str) -> Option<Seen> {
    reader
        .open(&Locator::Path { path, locale: Some(locale) })
        .ok()
        .map(|opened| opened.page)
        .filter(|page| (page.locale(), page.path()) == (locale, path))
}
