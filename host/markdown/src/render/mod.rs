//! Markdown to safe HTML, with holes for what differs between readers.

mod callouts;
mod elements;
mod sanitise;

use std::collections::{HashMap, VecDeque};

use comrak::options::Plugins;
use comrak::{Arena, Options};

pub(crate) use self::sanitise::is_too_deep;
use crate::unseen::{self, Kind};
use crate::{Heading, Link, analyse, syntax};

/// Gives trusted HTML for a code block, from its language and text, or `None` to show it plainly.
pub type Painter<'p> = &'p mut dyn FnMut(&str, &str) -> Option<String>;

#[derive(Debug)]
pub enum Piece {
    Html(String),
    /// The value of an `<a>`'s `href`, within its double quotes.
    Href(Link),
    /// The same for an `<img>`'s `src`.
    Src(Link),
    /// The text of a wikilink that has a bar, either side of which may be its target.
    Label(Link),
    /// A synced block, with the page that it names.
    Include(String),
}

#[derive(Debug)]
pub struct Rendered {
    pub pieces: Vec<Piece>,
    pub outline: Vec<Heading>,
}

/// Pieces that are kept out of the sanitiser's way. Each leaves a marker that no author can guess.
struct Holes {
    mark: String,
    pieces: Vec<Option<Piece>>,
}

impl Holes {
    fn dig(&mut self, piece: Piece) -> String {
        self.pieces.push(Some(piece));
        format!("{0}{1}{0}", self.mark, self.pieces.len() - 1)
    }

    /// The piece that `marker`, and nothing else, stands for.
    fn take(&mut self, marker: &str) -> Option<Piece> {
        let number: usize =
            marker.strip_prefix(&self.mark)?.strip_suffix(&self.mark)?.parse().ok()?;
        self.pieces.get_mut(number)?.take()
    }

    fn fill(mut self, html: &str) -> Vec<Piece> {
        let piece = |(at, part): (usize, &str)| match at % 2 {
            0 => Some(Piece::Html(part.to_owned())),
            _ => self.pieces.get_mut(part.parse::<usize>().ok()?)?.take(),
        };
        html.split(&self.mark).enumerate().filter_map(piece).collect()
    }
}

/// A first heading that reads `title` is left out, since the title stands above the text. Without
/// a title it is a synced block, whose headings have no anchors.
pub fn render(source: &str, title: Option<&str>, paint: Painter) -> Rendered {
    let (html, holes, outline) = to_html(source, title, paint);
    let (html, holes) = sanitise::clean(&html, holes);
    Rendered { pieces: holes.fill(&html), outline }
}

/// What the sanitiser is given. It is for checking against the specification, and never safe to show.
pub fn unsanitised(source: &str) -> String {
    to_html(source, None, &mut |_, _| None).0
}

fn to_html(source: &str, title: Option<&str>, paint: Painter) -> (String, Holes, Vec<Heading>) {
    let mut holes = Holes { mark: format!("x{:032x}x", fastrand::u128(..)), pieces: Vec::new() };
    let mut outline = title.map(|_| analyse(source).outline).unwrap_or_default();
    let mut anchors = HashMap::<String, VecDeque<String>>::new();
    outline.iter().for_each(|heading| {
        anchors.entry(heading.text.clone()).or_default().push_back(heading.anchor.clone())
    });
    let title = title.filter(|title| outline.first().is_some_and(|first| first.text == *title));
    outline.drain(..usize::from(title.is_some()));

    let source = callouts::as_html(source);
    let mut unseen = unseen::scan(&source).unseen;
    // The sanitiser drops comments, and where one stands can end a list or a paragraph.
    unseen.retain(|each| {
        each.kind != Kind::Hidden
            || !source[each.range.clone()].starts_with("<!--")
            || !is_alone(&source, &each.range)
    });
    let readable = crate::readable::Readable::new(&source, &unseen, |path| {
        Some(format!("<div>{}</div>\n", holes.dig(Piece::Include(path.to_owned()))))
    });

    let (arena, options, mut html) = (Arena::new(), options(), String::new());
    let document = comrak::parse_document(&arena, &readable.text, &options);
    let state = elements::State { holes: &mut holes, anchors, title, paint, depth: 0 };
    comrak::html::format_document_with_formatter(
        document,
        &options,
        &mut html,
        &Plugins::default(),
        elements::format,
        state,
    )
    .expect("writing to memory cannot fail");
    (html, holes, outline)
}

/// Appends text so that it stays text, in an element and in a double-quoted attribute.
pub fn escape(html: &mut String, text: &str) {
    comrak::html::escape(html, text).expect("writing to memory cannot fail");
}

/// On one line of its own.
fn is_alone(source: &str, range: &std::ops::Range<usize>) -> bool {
    (range.start == 0 || source[..range.start].ends_with('\n'))
        && source[range.end..].starts_with(['\r', '\n'])
        && !source[range.clone()].contains('\n')
}

fn options() -> Options<'static> {
    let mut options = syntax::dialect();
    options.extension.alerts = false;
    options.extension.ofm_callouts = true;
    options.render.r#unsafe = true;
    options
}
