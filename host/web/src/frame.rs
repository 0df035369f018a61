//! What every screen stands in, and the small things that templates show alike.

use askama::Template;
use askama::filters::Safe;
use axum::response::{Html, IntoResponse, Redirect, Response};
use wikicell_wiki::{Listing, Right, Seen, Window, escape, icons, path, time};

use crate::failure::Result;
use crate::fields::{Fields, with_query};
use crate::statics;
use crate::visit::Visitor;

const PER_SCREEN: usize = 50;

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame<'a> {
    visit: &'a Visitor,
    title: &'a str,
    sidebar: &'a str,
    body: &'a str,
    administers: bool,
    /// Whether a form has just been saved.
    is_saved: bool,
}

/// The links to the other parts of a long list.
#[derive(Template)]
#[template(path = "pager.html")]
pub(crate) struct Pager {
    earlier: Option<String>,
    later: Option<String>,
}

impl Visitor {
    /// With the top of the page tree beside it.
    pub fn screen(&self, title: &str, body: &impl Template) -> Result {
        self.screen_beside(&self.tree(self.door.settings().primary_locale(), ""), title, body)
    }

    /// `sidebar` is HTML, or empty.
    pub fn screen_beside(&self, sidebar: &str, title: &str, body: &impl Template) -> Result {
        let administers = self.door.admin().is_ok_and(|admin| admin.has(Right::View));
        let frame = Frame {
            visit: self,
            title,
            sidebar,
            body: &body.render()?,
            administers,
            is_saved: self.uri.query() == Some("saved"),
        };
        Ok(Html(frame.render()?).into_response())
    }

    pub fn window(&self) -> Window {
        Window { offset: self.query().get("offset").parse().unwrap_or(0), limit: PER_SCREEN }
    }

    pub fn pager<T>(&self, listing: &Listing<T>) -> Pager {
        let (query, offset) = (self.query(), self.window().offset);
        let at = |offset: usize| {
            let others = query
                .0
                .iter()
                .filter(|(name, _)| name != "offset")
                .map(|(name, value)| (&**name, &**value));
            with_query(self.uri.path(), others.chain([("offset", &*offset.to_string())]))
        };
        let next = offset.saturating_add(PER_SCREEN);
        Pager {
            earlier: (offset > 0).then(|| at(offset.saturating_sub(PER_SCREEN))),
            later: (next < listing.total).then(|| at(next)),
        }
    }

    pub fn shows_badge(&self, via: &str) -> bool {
        via == "mcp" && self.door.settings().show_ai_badge
    }

    fn query(&self) -> Fields {
        Fields::parse(self.uri.query().unwrap_or_default().as_bytes())
    }
}

pub(crate) fn href(page: &Seen) -> String {
    href_at(page.locale(), page.path())
}

pub(crate) fn href_at(locale: &str, path: &str) -> String {
    format!("/{locale}/{}", path::encode(path))
}

pub(crate) fn go_to(href: &str) -> Result {
    // A link may have any letters in it, but a header only ASCII.
    let location = percent_encoding::utf8_percent_encode(href, percent_encoding::CONTROLS);
    Ok(Redirect::to(&location.to_string()).into_response())
}

pub(crate) fn saved(href: &str) -> Result<Response> {
    go_to(&format!("{href}?saved"))
}

/// The script turns it into the reader's own time.
pub(crate) fn when(moment: impl std::borrow::Borrow<i64>) -> Safe<String> {
    when_written(&time::format(*moment.borrow()))
}

pub(crate) fn when_written(moment: &str) -> Safe<String> {
    let mut escaped = String::new();
    escape(&mut escaped, moment);
    Safe(format!(
        "<time datetime=\"{escaped}\">{}</time>",
        escaped.split('T').next().unwrap_or_default()
    ))
}

pub(crate) fn icon(name: &str) -> Safe<String> {
    Safe(
        icons::svg(name)
            .map(|svg| format!("<span class=\"icon\" aria-hidden=\"true\">{svg}</span>"))
            .unwrap_or_default(),
    )
}

/// Imported pages may name an emoji, or an icon of a set that is not here.
pub(crate) fn page_icon(page: &Seen) -> Safe<String> {
    let (name, color) = page.icon();
    let mut html = icon(name).0;
    if name.len() <= 16 && !name.is_empty() && !name.chars().any(|letter| letter.is_ascii()) {
        html = format!("<span class=\"icon\" aria-hidden=\"true\">{name}</span>");
    }
    Safe(if icons::is_color(color) {
        html.replacen("<svg", &format!("<svg color=\"{color}\""), 1)
    } else {
        html
    })
}
