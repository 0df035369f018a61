use wikicell_sdk::pages::{self, Child};
use wikicell_sdk::{Answer, List, Result, Window, answer, arguments, context, tool};

const MOST_ENTRIES: u32 = 300;
/// An entry's keys and punctuation, with room for `children` and `nextOffset`.
const ENTRY_FRAME: usize = 96;

#[arguments]
pub struct Browse {
    path: Option<String>,
    locale: Option<String>,
    #[argument(default = 1, min = 1, max = 3)]
    depth: u32,
    #[argument(default = MOST_ENTRIES, min = 1, max = MOST_ENTRIES)]
    limit: u32,
    offset: Option<u32>,
}

#[answer]
struct Item {
    path: String,
    title: String,
    url: Option<String>,
    is_page: bool,
    is_folder: bool,
    children: Vec<Item>,
    /// Where browsing this folder goes on, when it was cut short.
    next_offset: Option<u32>,
}

impl Item {
    fn new(child: Child) -> Self {
        let name = || child.path.rsplit('/').next().unwrap_or_default().to_owned();
        let (title, url) =
            child.page.map_or_else(|| (name(), None), |page| (page.title, Some(page.url)));
        let (is_page, is_folder) = (url.is_some(), child.is_folder);
        Self {
            path: child.path,
            title,
            url,
            is_page,
            is_folder,
            children: Vec::new(),
            next_offset: None,
        }
    }
}

/// What is left of the answer.
struct Room {
    entries: u32,
    characters: usize,
}

impl Room {
    fn takes(&mut self, item: &Item) -> bool {
        let size = ENTRY_FRAME
            + item.path.len()
            + item.title.len()
            + item.url.as_ref().map_or(0, String::len);
        let fits = self.entries > 0 && size <= self.characters;
        (self.entries, self.characters) =
            if fits { (self.entries - 1, self.characters - size) } else { (0, 0) };
        fits
    }
}

/// List the pages and folders under a path, or at the root. Where there is a nextOffset, browse
/// that path with it as offset.
#[tool(capabilities(pages), feature = "browse")]
pub fn browse_tree(arguments: Browse) -> Result<Answer> {
    let locale = arguments.locale.as_deref().filter(|locale| !locale.is_empty());
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let top = pages::children(&arguments.path.unwrap_or_default(), locale, window)?;
    let mut items: Vec<Item> = top.children.into_iter().map(Item::new).collect();
    let mut room = Room {
        entries: arguments.limit,
        characters: context::result_budget() as usize - ENTRY_FRAME,
    };
    items.iter().for_each(|item| _ = room.takes(item));

    // Level by level, so that one large folder does not crowd out the levels above it.
    let mut level: Vec<&mut Item> = items.iter_mut().collect();
    for _ in 1..arguments.depth {
        for folder in level.iter_mut().filter(|item| item.is_folder) {
            let found =
                pages::children(&folder.path, locale, Window { offset: 0, limit: room.entries })?;
            folder.children = found
                .children
                .into_iter()
                .map(Item::new)
                .take_while(|item| room.takes(item))
                .collect();
            folder.next_offset =
                Some(folder.children.len() as u32).filter(|shown| *shown < found.total);
        }
        level = level.into_iter().flat_map(|item| &mut item.children).collect();
    }
    List::new("items", window.offset, top.total).answer(items)
}
