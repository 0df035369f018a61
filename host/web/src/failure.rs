//! A request that cannot be answered, as plain text or as a screen.

use askama::Template;
use axum::Extension;
use axum::extract::multipart::MultipartError;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use wikicell_wiki::{Code, Error};

use crate::visit::Visitor;

pub(crate) type Result<T = Response> = std::result::Result<T, Failure>;

#[derive(Clone, Template)]
#[template(path = "failure.html")]
pub(crate) struct Failure {
    pub status: StatusCode,
    pub message: String,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "There is nothing here that you can see.")
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    fn title(&self) -> &'static str {
        match self.status.as_u16() {
            404 => "Not found",
            401 | 403 => "Not allowed",
            500.. => "Something went wrong",
            _ => "That did not work",
        }
    }

    pub fn screen(self, visit: &Visitor, is_reading: bool) -> Result {
        let needs_account = self.status == StatusCode::UNAUTHORIZED
            || self.status == StatusCode::NOT_FOUND && !visit.sees_pages();
        if is_reading && needs_account && !visit.is_signed_in() {
            return Ok(Redirect::to(&visit.sign_in_href()).into_response());
        }
        Ok((self.status, visit.screen(self.title(), &self)?).into_response())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Extension(self.clone()), self.message + "\n").into_response()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match &error {
            Error::Refused(refusal) => match refusal.code {
                Code::NotFound => StatusCode::NOT_FOUND,
                Code::Forbidden | Code::Locked => StatusCode::FORBIDDEN,
                Code::Exists | Code::Stale => StatusCode::CONFLICT,
                Code::Busy => StatusCode::TOO_MANY_REQUESTS,
                Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                _ => StatusCode::BAD_REQUEST,
            },
            _ => {
                tracing::error!(%error, "a request failed");
                StatusCode::SERVICE_UNAVAILABLE
            }
        };
        Self::new(status, error.for_caller())
    }
}

impl From<askama::Error> for Failure {
    fn from(error: askama::Error) -> Self {
        tracing::error!(%error, "a screen could not be written");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "The screen could not be written.")
    }
}

impl From<MultipartError> for Failure {
    fn from(error: MultipartError) -> Self {
        Self::new(
            error.status(),
            format!("The upload could not be read, or is past its limit: {}.", error.body_text()),
        )
    }
}
