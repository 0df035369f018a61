use wikicell_sdk::{Answer, PageArguments, Result, json, plugin, tool};

/// Count the words on a page.
#[tool(capabilities(pages))]
fn count_words(arguments: PageArguments) -> Result<Answer> {
    let page = arguments.open()?;
    let text = page.text()?;
    let words = text.slice(0, text.length()).split_whitespace().count();
    Answer::json(&json!({"url": page.row().url, "words": words}))
}

plugin!("NAME", [count_words]);
