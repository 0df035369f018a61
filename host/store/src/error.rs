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
    #[error("the database failed: {0}")]
    Query(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut | sqlx::Error::Io(_) => Self::Unavailable,
            error => Self::Query(error),
        }
    }
}
