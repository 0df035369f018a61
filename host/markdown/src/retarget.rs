//! Changes where links lead, and no other byte.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::links::{Link, LinkKind};
use crate::unseen::{self, Kind};
use crate::{guarded, split_front_matter};

/// Each group is a target. The first two are a wikilink's sides, the third a synced block's path.
static TARGET: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        r"\[\[[ \t]*([^\[\]|\r\n]+?)[ \t]*(?:\\?\|[ \t]*([^\[\]\r\n]*?)[ \t]*)?\]\]",
        r"<!--\s*include:\s*([^\r\n]*?)\s*-->",
        r#"(?:\]\()?\{\{[<%]\s*(?:rel)?ref\s+"([^"]*)""#,
        r"\][(:]\s*(?:<([^<>\r\n]*)>|((?:[^\s()]|\([^\s()]*\))+))",
        r#"\b(?:href|src)\s*=\s*(?:"([^"{]*)"|'([^'{]*)')"#,
        r#"(https?://[^\s<>()\[\]"]*[^\s<>()\[\]".,;:!?])"#,
    ];
    Regex::new(&forms.join("|")).expect("a valid pattern")
});

/// Replaces each link that is a key of `changes` with its value, in the content and in the
/// properties. What is in code, a comment or a locked block is left alone.
pub fn retarget(file: &str, changes: &HashMap<Link, Link>) -> String {
    let (front_matter, content) = split_front_matter(file);
    let unseen = unseen::scan(content).unseen;
    let mut spared = unseen::code_and_headings(content).0;
    spared.extend(
        unseen.iter().filter(|each| each.kind == Kind::Hidden).map(|each| each.range.clone()),
    );
    spared.extend(guarded::locked(content, &unseen));
    spared.sort_by_key(|range| range.start);
    let in_properties = changes.iter().filter(|(link, _)| link.kind == LinkKind::Wiki);
    let in_properties = in_properties.map(|(old, new)| (old.clone(), new.clone())).collect();
    replace(front_matter, &[], &in_properties) + &replace(content, &spared, changes)
}

fn replace(text: &str, spared: &[Range<usize>], changes: &HashMap<Link, Link>) -> String {
    let (mut replaced, mut from, mut spared) = (String::new(), 0, spared.iter().peekable());
    for found in TARGET.captures_iter(text) {
        let start = found.get_match().start();
        while spared.next_if(|range| range.end <= start).is_some() {}
        if spared.peek().is_some_and(|range| range.start <= start) || text[..start].ends_with('\\')
        {
            continue;
        }
        let (group, target) = (1..found.len())
            .find_map(|group| Some((group, found.get(group)?)))
            .expect("every form has one");
        let label = found.get(2);
        let old = match group {
            1 => Link::wiki(target.as_str(), label.map_or("", |label| label.as_str())),
            3 => Link::new(LinkKind::Include, target.as_str()),
            _ => Link::new(LinkKind::Url, target.as_str()),
        };
        let Some(new) = changes.get(&old) else { continue };
        let (place, written) = match (label, &new.label) {
            (Some(label), Some(written)) if new.target == old.target => (label, written),
            _ => (target, &new.target),
        };
        replaced.extend([&text[from..place.start()], written]);
        from = place.end();
    }
    replaced + &text[from..]
}
