//! Reading as one actor. What they may not see leaves no trace in any answer.

mod about;
mod assets;
mod filter;
mod history;
mod html;
mod links;
mod list;
mod open;
mod resolver;
mod search;
mod seen;
mod sight;
mod tree;
mod view;

pub use assets::{Asset, AssetEntry};
pub use filter::Filter;
pub use history::Version;
pub(crate) use html::HtmlCache;
pub use html::{Html, Painter, Painters};
pub use links::PageLink;
pub(crate) use links::link_of;
pub use list::{Order, PropertyUse};
pub use open::{Locator, Opened};
pub(crate) use resolver::{Href, Resolved, decode, link_name};
pub use search::Hit;
pub use seen::Seen;
pub(crate) use sight::Sight;
pub use tree::Child;
pub(crate) use view::View;

use crate::Door;

/// No list hands out more than this at a time.
const MOST_ITEMS: usize = 1000;

/// A door whose holder may use the `pages:read` scope.
#[derive(Clone, Copy)]
pub struct Reader<'d> {
    pub(crate) door: &'d Door,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub offset: usize,
    pub limit: usize,
}

/// A window onto a list.
pub struct Listing<T> {
    pub total: usize,
    pub items: Vec<T>,
}

impl Window {
    fn range(self) -> std::ops::Range<usize> {
        self.offset..self.offset.saturating_add(self.limit.min(MOST_ITEMS))
    }

    pub fn of<T>(
        self,
        all: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Listing<T> {
        let all = all.into_iter();
        Listing {
            total: all.len(),
            items: all.skip(self.offset).take(self.range().len()).collect(),
        }
    }
}

impl<T> Listing<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Listing<U> {
        Listing { total: self.total, items: self.items.into_iter().map(change).collect() }
    }
}
