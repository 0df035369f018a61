//! The real binary, driven as its users drive it.
//!
//! With `WIKICELL_TEST_POSTGRES` set to a server's URL, every wiki gets a database there.

mod access;
mod assets;
mod backups;
mod bridge;
mod commands;
mod comments;
mod concurrency;
mod crashes;
mod editing;
mod export;
mod finding;
mod fixtures;
mod git;
mod glossary;
mod history;
mod import;
mod installing;
mod malformed;
mod moving;
mod nodes;
mod oauth;
mod operations;
mod outages;
mod protocol;
mod reading;
mod reimport;
mod releases;
mod sandbox;
mod screens;
mod secrets;
mod signing_in;
mod sites;
mod suggestions;
mod support;
mod twin;
mod upkeep;
mod watching;
mod wikijs;
mod write_access;
