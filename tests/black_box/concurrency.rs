use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::support::{Wiki, edit, new_page};

fn at_once(count: usize, call: impl Fn(usize) -> Value + Sync) -> Vec<Value> {
    let (barrier, call) = (&Barrier::new(count), &call);
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            (0..count).map(|number| scope.spawn(move || (barrier.wait(), call(number)).1)),
        );
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn of_racing_updates_one_wins_and_racing_creates_all_do() {
    let wiki = Wiki::writable(&[("a.md", "Winner: none")]);
    let (one, other) = (wiki.serve(), wiki.serve_beside());
    let agents = [one.writer("admin"), other.writer("admin")];
    let changes = Vec::from_iter(
        (0..50).map(|number| agents[0].on_current("a", edit("none", &format!("{number}")))),
    );
    let answers =
        at_once(50, |number| agents[number % 2].attempt("update_page", changes[number].clone()));
    assert_eq!(
        answers.iter().filter(|answer| answer["error"] == "stale").count(),
        49,
        "{answers:?}"
    );
    let winner = answers.iter().position(|answer| answer["changed"] == true).unwrap();
    assert_eq!(agents[1].text("a"), format!("Winner: {winner}"));
    at_once(50, |number| {
        agents[number % 2].call("create_page", new_page(&format!("new/{number}"), ""))
    });
    assert_eq!(wiki.pages().len(), 51);
}

#[test]
fn the_very_next_search_knows_of_each_write() {
    let wiki = Wiki::writable(&[("busy.md", "Count: 0.")]);
    let server = wiki.serve();
    let (agent, is_done) = (server.writer("admin"), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for count in (0..).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                agent.edit("busy", &format!(" {count}."), &format!(" {}.", count + 1));
            }
        });
        let rounds = scope.spawn(|| {
            for round in 0..200 {
                let path = format!("round/{round}");
                agent.create(&path, "quokka");
                assert_eq!(agent.search("quokka"), [&*path]);
                agent.delete(&path);
                assert!(agent.search("quokka").is_empty());
            }
        });
        let result = rounds.join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap();
    });
}
