//! The whole database as one file, which either kind of database can read.
//!
//! The file is gzip, whose checksum guards it, around lines of JSON: a header; for each table its
//! name and columns, and then an array for each row; and last the number of rows. Bytes are a
//! string when they are UTF-8, and `{"base64": ...}` otherwise.

mod reading;
mod writing;

pub use reading::restore;
pub use writing::back_up;

/// The header's field that holds the version of the layout above. The schema has its own.
const FORMAT_FIELD: &str = "wikicellBackup";
const FORMAT: i64 = 1;
