//! A table becomes a Markdown one only if every cell keeps its place. Any other stays HTML.

use htmd::Element;
use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;

#[derive(Default)]
struct Table {
    caption: String,
    /// Each cell with whether it is a heading.
    rows: Vec<Vec<(bool, String)>>,
}

pub(super) fn convert(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let mut table = Table::default();
    let text = table.read(element.node, handlers, element).and_then(|()| table.markdown());
    // An empty line would end the HTML.
    let html =
        || element.node.html().replace("\r\n", "\n").replace(">\n<", "><").replace('\n', "&#10;");
    Some(format!("\n\n{}\n\n", text.unwrap_or_else(html)).into())
}

impl Table {
    fn read(&mut self, node: &Node, handlers: &dyn Handlers, element: &Element) -> Option<()> {
        let content =
            |node: &Node| handlers.walk_children_content(node, element.context).trim().to_owned();
        for child in node.children().iter() {
            match child.tag_name() {
                Some("caption") => self.caption = content(&child) + "\n\n",
                Some(tag @ ("thead" | "tbody" | "tfoot" | "tr")) => {
                    self.rows.extend((tag == "tr").then(Vec::new));
                    self.read(&child, handlers, element)?;
                }
                Some(tag @ ("th" | "td")) => {
                    let spans = ["colspan", "rowspan"]
                        .iter()
                        .any(|name| child.attr(name).is_some_and(|span| &*span != "1"));
                    let is_block = |node: &Node| {
                        matches!(
                            node.tag_name(),
                            Some(
                                "table"
                                    | "ul"
                                    | "ol"
                                    | "pre"
                                    | "blockquote"
                                    | "h1"
                                    | "h2"
                                    | "h3"
                                    | "h4"
                                    | "h5"
                                    | "h6"
                            )
                        )
                    };
                    if spans || child.find(is_block).is_some() {
                        return None;
                    }
                    let text = content(&child)
                        .replace("\\\n", "<br>")
                        .replace("\n\n", "<br>")
                        .replace('\n', " ");
                    self.rows
                        .last_mut()?
                        .push((tag == "th", text.replace("\\|", "|").replace('|', "\\|")));
                }
                _ => {}
            }
        }
        Some(())
    }

    fn markdown(mut self) -> Option<String> {
        let width = self.rows.first()?.len();
        if width == 0 || self.rows.iter().any(|row| row.len() != width) {
            return None;
        }
        if !self.rows[0].iter().all(|(is_heading, _)| *is_heading) {
            self.rows.insert(0, vec![(true, String::new()); width]);
        }
        self.rows.insert(1, vec![(false, "---".to_owned()); width]);
        let line = |(at, row): (usize, &Vec<(bool, String)>)| {
            let cell = |(is_heading, text): &(bool, String)| match *is_heading
                && at > 0
                && !text.is_empty()
                && !text.contains("**")
            {
                true => format!(" **{text}** |"),
                false => format!(" {text} |"),
            };
            format!("|{}", String::from_iter(row.iter().map(cell)))
        };
        Some(
            self.caption.clone()
                + &Vec::from_iter(self.rows.iter().enumerate().map(line)).join("\n"),
        )
    }
}
