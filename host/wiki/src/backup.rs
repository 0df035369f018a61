//! Backups, which hold every site. They are for whoever can reach the database anyway, and need no
//! open [`Wiki`](crate::Wiki): opening one would fill an empty database and migrate an old one.

use std::io::{Read, Write};
use std::path::Path;

use crate::Result;
use crate::wiki::location;

/// Gives the number of rows.
pub async fn back_up(
    data_folder: &Path,
    database_url: Option<&str>,
    output: impl Write,
) -> Result<u64> {
    Ok(wikicell_store::back_up(&location(data_folder, database_url)?, output).await?)
}

/// All of it or nothing, and only into an empty database. Gives the number of rows.
pub async fn restore(
    data_folder: &Path,
    database_url: Option<&str>,
    input: impl Read,
) -> Result<u64> {
    Ok(wikicell_store::restore(&location(data_folder, database_url)?, input).await?)
}
