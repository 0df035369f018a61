//! Times are milliseconds since 1970 inside the wiki, and RFC 3339 outside it.

use jiff::Timestamp;

use crate::{Code, Result};

pub const MINUTE: i64 = 60 * 1000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// To the second, in UTC.
pub fn format(time: i64) -> String {
    Timestamp::from_second(time.div_euclid(1000)).unwrap_or_default().to_string()
}

pub fn parse(text: &str) -> Result<i64> {
    let help = "Give a day such as 2025-01-31 or a time such as 2025-01-31T09:00:00Z.";
    wikicell_markdown::parse_time(text)
        .map_or_else(|| Code::Invalid.refuse(format!("That is no date. {help}")), Ok)
}
