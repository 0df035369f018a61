//! The real binary, driven as its users drive it.
//!
//! With `WIKICELL_TEST_POSTGRES` set to a server's URL, every wiki gets a database there.

mod access;
mod commands;
mod finding;
mod import;
mod protocol;
mod reading;
mod secrets;
mod support;
mod twin;
