use serde_json::{Map, Value};
use wikicell_store::Error as Fault;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller is at fault, and may be told everything in it.
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] Fault),
    #[error(transparent)]
    Search(#[from] wikicell_search::Error),
    #[error("the database holds a damaged value: {0}")]
    Damaged(String),
    #[error("the database was put back to an earlier state; start the server again")]
    WentBack,
}

impl Error {
    /// The cause without details of the server, for those who do not run it.
    pub fn for_caller(&self) -> &str {
        match self {
            Self::Refused(refusal) => &refusal.message,
            Self::Store(error) => match error {
                Fault::DiskFull => "The wiki's disk is full. Tell an administrator.",
                Fault::Disk(_) => "The wiki's disk is full or failing. Tell an administrator.",
                Fault::Busy => "The wiki's database is held up by a long write. Try again shortly.",
                Fault::NoSite => "This site has been removed.",
                _ => "The wiki's database is not answering. Try again shortly.",
            },
            Self::Search(_) => "The wiki's search index failed. Try again shortly.",
            Self::WentBack => "The wiki's database was put back. Try again after its restart.",
            Self::Damaged(_) => "The wiki's database holds a damaged value. Tell an administrator.",
        }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error.to_string())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    NotFound,
    Forbidden,
    Invalid,
    Exists,
    Stale,
    NoMatch,
    Ambiguous,
    Locked,
    Hidden,
    Busy,
    TooLarge,
    ChecksFailed,
    PluginFailed,
}

impl Code {
    /// A refusal whose message says what to do next.
    pub fn because(self, message: impl Into<String>) -> Refusal {
        Refusal { code: self, message: message.into(), details: Map::new() }
    }

    pub(crate) fn refuse<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.because(message).into())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub code: Code,
    pub message: String,
    /// What helps the next step.
    pub details: Map<String, Value>,
}

impl Refusal {
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.to_owned(), value.into());
        self
    }

    /// Its code, its message, and its details as JSON if it has any.
    pub fn into_parts(self) -> (&'static str, String, Option<String>) {
        let details = (!self.details.is_empty()).then(|| Value::Object(self.details).to_string());
        (self.code.into(), self.message, details)
    }
}

/// A caller's own words, cut short enough to repeat in an error.
pub fn quoted(text: &str) -> String {
    format!("{:?}", &text[..text.floor_char_boundary(80)])
}
