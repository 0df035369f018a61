//! A form's fields: from the query of a GET, and from the body of anything else.

use std::str::FromStr;

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::Method;
use url::form_urlencoded;

use crate::failure::{Failure, Result};

#[derive(Default)]
pub(crate) struct Fields(pub Vec<(String, String)>);

impl<State: Send + Sync> FromRequest<State> for Fields {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &State) -> Result<Self> {
        if matches!(*request.method(), Method::GET | Method::HEAD) {
            return Ok(Self::parse(request.uri().query().unwrap_or_default().as_bytes()));
        }
        let body = Bytes::from_request(request, state).await;
        Ok(Self::parse(&body.map_err(|error| {
            Failure::new(
                error.status(),
                format!("The form could not be read, or is too large: {}.", error.body_text()),
            )
        })?))
    }
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        // PostgreSQL's text cannot hold NUL, and browsers send none.
        Self(
            form_urlencoded::parse(encoded)
                .map(|(name, value)| (name.into_owned(), value.replace('\0', "\u{fffd}")))
                .collect(),
        )
    }

    /// The other fields, and the name and content of the file.
    pub async fn with_file(mut form: Multipart) -> Result<(Self, String, Vec<u8>)> {
        let (mut fields, mut file) = (Vec::new(), None);
        while let Some(field) = form.next_field().await? {
            match field.file_name().map(str::to_owned) {
                Some(name) => file = Some((name, field.bytes().await?.into())),
                None => {
                    fields.push((field.name().unwrap_or_default().to_owned(), field.text().await?))
                }
            }
        }
        file.map(|(name, content)| (Self(fields), name, content))
            .ok_or_else(|| Failure::invalid("Choose a file."))
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| &**value)
    }

    /// The last one, so that a checkbox overrides the hidden field before it. Empty when absent.
    pub fn get(&self, name: &str) -> &str {
        self.all(name).last().unwrap_or_default()
    }

    pub fn given(&self, name: &str) -> Option<&str> {
        Some(self.get(name)).filter(|value| !value.is_empty())
    }

    pub fn has(&self, name: &str) -> bool {
        self.given(name).is_some()
    }

    /// Parted by commas or lines.
    pub fn list(&self, name: &str) -> Vec<String> {
        list(self.get(name))
    }

    pub fn choices<T: FromStr<Err = wikicell_wiki::Error>>(&self, name: &str) -> Result<Vec<T>> {
        Ok(self
            .all(name)
            .filter(|value| !value.is_empty())
            .map(str::parse)
            .collect::<wikicell_wiki::Result<_>>()?)
    }

    pub fn number(&self, name: &str) -> Result<u32> {
        self.get(name)
            .trim()
            .parse()
            .map_err(|_| Failure::invalid(format!("Give {name} as a whole number.")))
    }
}

pub(crate) fn list(text: &str) -> Vec<String> {
    text.split([',', '\n'])
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(str::to_owned)
        .collect()
}

pub(crate) fn with_query<'a>(
    url: &str,
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    format!("{url}{}{query}", if url.contains('?') { '&' } else { '?' })
}
