//! Colours code blocks, with classes that the style sheet knows.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};
use wikicell_wiki::{Painter, escape};

/// After this long, the rest of a page's code is shown plainly.
const PATIENCE: Duration = Duration::from_secs(3);
/// The grammars' patterns are slow on long lines.
const LONGEST_LINE: usize = 1000;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static CLASSES: LazyLock<[(Scope, &str); 11]> = LazyLock::new(|| {
    let classes = [
        ("comment", "remark"),
        ("entity.name.tag", "key"),
        ("meta.mapping.key", "key"),
        ("string", "text"),
        ("constant", "value"),
        ("keyword.operator", ""),
        ("keyword", "word"),
        ("storage", "word"),
        ("entity.name", "name"),
        ("support", "name"),
        ("variable.function", "name"),
    ];
    classes.map(|(scope, class)| (Scope::new(scope).expect("a valid scope"), class))
});

/// For one page's code blocks and diagrams.
pub(crate) fn painter() -> Painter {
    let deadline = Instant::now() + PATIENCE;
    Box::new(move |language, code| match language {
        _ if Instant::now() > deadline => None,
        "" | "text" | "none" => None,
        "mermaid" => crate::diagram::draw(code),
        "shell" | "console" | "zsh" => highlight("bash", code, deadline),
        language => highlight(language, code, deadline),
    })
}

fn highlight(language: &str, code: &str, deadline: Instant) -> Option<String> {
    let (mut parser, mut scopes) =
        (ParseState::new(SYNTAXES.find_syntax_by_token(language)?), ScopeStack::new());
    let (mut html, mut open) = ("<pre tabindex=\"0\"><code>".to_owned(), "");
    let mut write = |class: &'static str, text: &str| {
        if class != open && !text.is_empty() {
            html.push_str(if open.is_empty() { "" } else { "</span>" });
            html.extend(
                ["<span class=\"code-", class, "\">"].into_iter().filter(|_| !class.is_empty()),
            );
            open = class;
        }
        escape(&mut html, text);
    };
    for line in code.split_inclusive('\n') {
        if line.len() > LONGEST_LINE || Instant::now() > deadline {
            write("", line);
            continue;
        }
        for (text, step) in
            ScopeRegionIterator::new(&parser.parse_line(line, &SYNTAXES).ok()?, line)
        {
            scopes.apply(step).ok()?;
            let class = CLASSES.iter().find(|(known, _)| {
                scopes.as_slice().iter().any(|scope| known.is_prefix_of(*scope))
            });
            write(class.map_or("", |(_, class)| class), text);
        }
    }
    Some(html + if open.is_empty() { "</code></pre>" } else { "</span></code></pre>" })
}
