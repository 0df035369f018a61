//! What the wiki serves to browsers.

mod files;

pub use files::serve_file;
