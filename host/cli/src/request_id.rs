//! A name for each request, which joins its answer to its lines in the log.

use std::fmt;

use axum::http::{HeaderName, HeaderValue};

pub const HEADER: HeaderName = HeaderName::from_static("x-request-id");

tokio::task_local! {
    // Unlike a `tracing` span, it costs nothing until a line is logged.
    static CURRENT: RequestId;
}

/// No secret, so a fast generator will do. A counter would tell one site of another's traffic.
#[derive(Clone, Copy)]
pub struct RequestId(u64);

impl RequestId {
    pub fn random() -> Self {
        Self(fastrand::u64(..))
    }

    pub fn current() -> Option<Self> {
        CURRENT.try_with(|id| *id).ok()
    }

    pub fn during<Work: Future>(self, work: Work) -> impl Future<Output = Work::Output> {
        CURRENT.scope(self, work)
    }

    pub fn header_value(self) -> HeaderValue {
        HeaderValue::from_bytes(&self.digits()).expect("digits fit in a header")
    }

    fn digits(self) -> [u8; 16] {
        std::array::from_fn(|place| b"0123456789abcdef"[(self.0 >> (4 * place)) as usize & 15])
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&String::from_utf8_lossy(&self.digits()))
    }
}
