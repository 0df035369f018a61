//! Staying in step with a git repository.

mod failing;
mod interleaved;
mod repository;
mod round_trips;

const KEYS: &str = "# Keys\n\nRotate every 30 days.\n\nOne.\n\nTwo.\n\nAsk the lead.\n";
const FILES: [(&str, &str); 2] = [("README.md", "# Docs\n"), ("Ops/Keys.md", KEYS)];
