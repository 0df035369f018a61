mod agent;
mod cluster;
mod component;
mod database;
mod person;
mod proxy;
mod server;
mod wiki;

pub use agent::{Agent, Reply, edit, new_page};
pub use cluster::Cluster;
pub use component::{component, manifest};
pub use database::Database;
pub use person::Person;
pub use proxy::Proxy;
use serde_json::Value;
pub use server::{Server, WRITING};
pub use wiki::Wiki;

/// One field of each object in a list.
pub fn each<'v>(list: &'v Value, field: &str) -> Vec<&'v str> {
    list.as_array().into_iter().flatten().map(|item| item[field].as_str().unwrap_or("")).collect()
}

pub fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in: {text}");
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(!text.contains(part), "{part:?} is in: {text}");
}

/// For what a server does in the background.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 60, "it never happened that {what}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}
