//! A binary of its own, since it counts every allocation of the process.

use std::alloc::System;
use std::ops::Range;

use cap::Cap;
use tempfile::TempDir;
use wikicell_search::{Document, Index};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// Rewrites one page in each commit, and gives the least that the heap held after one. The least,
/// because a merge may be running.
fn heap_through(index: &Index, commits: Range<i64>) -> usize {
    let after_commit = |position| {
        let batch = index.batch().unwrap();
        let page = Document {
            page: 0,
            locale: "en".into(),
            title: format!("Round {position}"),
            name: String::new(),
            description: String::new(),
            sections: Vec::new(),
        };
        batch.remove(page.page);
        batch.add(&page).unwrap();
        batch.commit(position).unwrap();
        HEAP.allocated()
    };
    commits.map(after_commit).min().unwrap()
}

#[test]
fn commits_leave_nothing_on_the_heap() {
    let folder = TempDir::new().unwrap();
    let index = Index::open(folder.path(), "test", 0).unwrap();
    heap_through(&index, 1..20);
    let early = heap_through(&index, 20..100);
    heap_through(&index, 100..400);
    let late = heap_through(&index, 400..480);
    assert!(late < early + 100_000, "the heap grew from {early} to {late} bytes");
}
