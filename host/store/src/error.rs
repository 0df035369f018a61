pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database URL must look like postgres://USER:PASSWORD@HOST/DATABASE")]
    BadUrl,
    #[error("cannot open the database {place}: {cause}")]
    Open { place: String, cause: String },
    #[error(
        "the database was written by a newer Wikicell (schema {found}, this one reads {known})"
    )]
    Newer { found: i64, known: i64 },
    #[error("the database is not answering")]
    Unavailable,
    #[error("the database is held up by a long write")]
    Busy,
    #[error("the database's disk is full")]
    DiskFull,
    #[error("the database's disk is full or failing: {0}")]
    Disk(String),
    #[error("the site has been removed")]
    NoSite,
    #[error("the database failed: {0}")]
    Query(sqlx::Error),
    #[error("the database {0} holds no wiki")]
    NoWiki(String),
    #[error("the database {0} is not empty; restore into a new data folder or a new database")]
    NotEmpty(String),
    #[error("that file is no Wikicell backup")]
    NoBackup,
    #[error("the backup was made by a newer Wikicell ({0}); restore it with that version")]
    NewerBackup(String),
    #[error("the backup is damaged or cut short: {0}")]
    DamagedBackup(String),
    #[error("{0}")]
    Output(std::io::Error),
}

/// SQLite's result codes. An extended code has one of them as its low byte.
const SQLITE_BUSY: u8 = 5;
const SQLITE_IOERR: u8 = 10;
const SQLITE_FULL: u8 = 13;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let cause = match &error {
            sqlx::Error::PoolTimedOut | sqlx::Error::Io(_) => return Self::Unavailable,
            sqlx::Error::Database(cause) => cause,
            _ => return Self::Query(error),
        };
        let code = cause.code().unwrap_or_default();
        if cause.try_downcast_ref::<sqlx::sqlite::SqliteError>().is_some() {
            return match code.parse::<u32>().unwrap_or_default() as u8 {
                SQLITE_BUSY => Self::Busy,
                SQLITE_IOERR => Self::Disk(cause.message().to_owned()),
                SQLITE_FULL => Self::DiskFull,
                _ => Self::Query(error),
            };
        }
        match &*code {
            "53100" => Self::DiskFull,
            "58030" => Self::Disk(cause.message().to_owned()),
            // Shutting down, crashed, and starting up.
            "57P01" | "57P02" | "57P03" => Self::Unavailable,
            _ => Self::Query(error),
        }
    }
}
