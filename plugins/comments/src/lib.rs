//! Tools for a page's discussion.

use wikicell_sdk::{
    Answer, List, PageArguments, Result, Window, answer, arguments, comments, comments_write,
    plugin, tool,
};

#[answer]
struct Comment {
    id: String,
    reply_to: Option<String>,
    author: String,
    via: String,
    created_at: String,
    content: String,
    quotes: Vec<Quote>,
    resolved: Option<bool>,
}

#[answer]
struct Quote {
    text: String,
    section: Option<String>,
    outdated: Option<bool>,
}

#[arguments]
struct Read {
    #[argument(flatten)]
    page: PageArguments,
    #[argument(default = 50, min = 1, max = 200)]
    limit: u32,
    offset: Option<u32>,
}

/// List a page's comments, oldest first.
#[tool(capabilities(comments))]
fn list_comments(arguments: Read) -> Result<Answer> {
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = comments::list_comments(&arguments.page.reference()?, window)?;
    List::new("comments", window.offset, found.total).answer(found.comments.into_iter().map(shown))
}

#[arguments]
struct Post {
    #[argument(flatten)]
    page: PageArguments,
    /// Plain text.
    content: String,
    /// Passages of the page that it is about.
    quotes: Option<Vec<String>>,
    /// A comment's id.
    reply_to: Option<String>,
}

/// Comment on a page, to ask about or flag what you cannot correct.
#[tool(capabilities(comments_write))]
fn post_comment(arguments: Post) -> Result<Answer> {
    let (page, quotes) = (arguments.page.reference()?, arguments.quotes.unwrap_or_default());
    let posted = shown(comments_write::post_comment(
        &page,
        &arguments.content,
        &quotes,
        arguments.reply_to.as_deref(),
    )?);
    Answer::json(&Comment { content: String::new(), ..posted })
}

fn shown(comment: comments::Comment) -> Comment {
    let quote = |comments::Quote { text, section }| Quote {
        text,
        outdated: section.is_none().then_some(true),
        section: section.filter(|anchor| !anchor.is_empty()),
    };
    Comment {
        id: comment.id,
        reply_to: comment.reply_to,
        author: comment.author,
        via: comment.via,
        created_at: comment.created_at,
        content: comment.content,
        quotes: comment.quotes.into_iter().map(quote).collect(),
        resolved: comment.is_resolved.then_some(true),
    }
}

plugin!("comments", [list_comments, post_comment]);
