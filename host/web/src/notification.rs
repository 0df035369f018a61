//! A git host's word that someone has pushed.

use axum::body::Bytes;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::IntoResponse;

use crate::failure::Result;
use crate::visit::{Visit, text};

pub(crate) const LARGEST_BODY: usize = 5 << 20;

pub(crate) async fn take(visit: Visit, headers: HeaderMap, body: Bytes) -> Result {
    let header = |name| text(&headers, HeaderName::from_static(name)).unwrap_or_default();
    visit
        .entrance
        .notify_of_push(
            header("x-hub-signature-256"),
            header("x-gitlab-token"),
            &body,
            visit.address,
        )
        .await?;
    Ok((StatusCode::ACCEPTED, "A sync will start.\n").into_response())
}
