//! Who is asking, and the guards that every screen has.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use wikicell_wiki::{Admin, Door, Entrance, Locator, Seen, Wiki};

use crate::ClientAddress;
use crate::failure::{Failure, Result};

pub(crate) const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: https:; \
    connect-src 'self'; base-uri 'none'; frame-ancestors 'none'";
const MOST_UNLOCKS: usize = 30;

pub(crate) type Visit = Extension<Arc<Visitor>>;

pub(crate) struct Visitor {
    pub entrance: Entrance,
    pub door: Door,
    pub address: IpAddr,
    pub uri: Uri,
    pub session: Option<String>,
    pub unlocks: Vec<String>,
}

pub(crate) async fn admit(
    State(wiki): State<Wiki>,
    Extension(ClientAddress(address)): Extension<ClientAddress>,
    mut request: Request,
    next: Next,
) -> Result {
    let Some(entrance) =
        wiki.entrance(text(request.headers(), header::HOST).unwrap_or_default()).await?
    else {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            "No site here has that host. Its operator can give it with --public-url.",
        ));
    };
    let (session, unlocks) = (
        cookie(request.headers(), &entrance, "session"),
        cookie(request.headers(), &entrance, "unlocks"),
    );
    let unlocks = Vec::from_iter(
        unlocks.iter().flat_map(|all| all.split('.')).take(MOST_UNLOCKS).map(str::to_owned),
    );
    let door = entrance.admit_person(session.as_deref(), unlocks.clone()).await?;
    let visitor = Visitor { entrance, door, address, uri: request.uri().clone(), session, unlocks };
    request.extensions_mut().insert(Arc::new(visitor));
    Ok(next.run(request).await)
}

pub(crate) async fn frame(visit: Visit, request: Request, next: Next) -> Response {
    let is_reading = matches!(*request.method(), Method::GET | Method::HEAD);
    let mut response = match is_reading || visit.is_sent_by_own_page(request.headers()) {
        true => next.run(request).await,
        false => Failure::new(
            StatusCode::FORBIDDEN,
            "That form was not sent from this wiki's own pages.",
        )
        .into_response(),
    };
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        response = failure.screen(&visit, is_reading).into_response();
    }
    let headers = response.headers_mut();
    headers
        .entry(header::CONTENT_SECURITY_POLICY)
        .or_insert_with(|| format!("{POLICY}; form-action 'self'").parse().expect("plain text"));
    for (name, value) in [
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Visitor {
    /// Browsers name the page's origin with every POST, and no page can change that.
    fn is_sent_by_own_page(&self, headers: &HeaderMap) -> bool {
        let origin = text(headers, header::ORIGIN).unwrap_or_default();
        let is_own = origin == self.entrance.origin() || self.entrance.is_own_origin(origin);
        if !is_own {
            self.entrance.audit_refusal("refused.origin", self.address, origin);
        }
        is_own
    }

    pub fn is_signed_in(&self) -> bool {
        self.door.account_id().is_some()
    }

    pub fn admin(&self) -> Result<Admin> {
        self.require_sign_in().and_then(|()| Ok(self.door.admin()?))
    }

    pub fn require_sign_in(&self) -> Result<()> {
        if self.is_signed_in() {
            Ok(())
        } else {
            Err(Failure::new(StatusCode::UNAUTHORIZED, "Sign in first."))
        }
    }

    pub fn page(&self, id: &str) -> Result<Seen> {
        Ok(self.door.reader()?.open(&Locator::Id(id))?.page)
    }

    /// Where a guest signs in, to come back here.
    pub fn sign_in_href(&self) -> String {
        crate::fields::with_query(
            "/_login",
            [("next", self.uri.path_and_query().map_or("/", |here| here.as_str()))],
        )
    }

    /// Without `seconds` it lasts until the browser closes.
    pub fn cookie(
        &self,
        purpose: &str,
        value: &str,
        seconds: Option<i64>,
    ) -> [(HeaderName, String); 1] {
        let secure = if self.entrance.origin().starts_with("https:") { "; Secure" } else { "" };
        let lifetime = seconds.map(|seconds| format!("; Max-Age={seconds}")).unwrap_or_default();
        [(
            header::SET_COOKIE,
            format!(
                "{}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{lifetime}",
                cookie_name(&self.entrance, purpose)
            ),
        )]
    }
}

pub(crate) fn cookie(headers: &HeaderMap, entrance: &Entrance, purpose: &str) -> Option<String> {
    let (name, lines) = (cookie_name(entrance, purpose), headers.get_all(header::COOKIE).iter());
    let mut pairs = lines
        .flat_map(|line| line.to_str().unwrap_or_default().split(';'))
        .filter_map(|pair| pair.trim().split_once('='));
    pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
}

/// Cookies ignore ports, so wikis on one machine need names of their own. `__Host-` keeps other
/// sites under the same domain from setting one.
fn cookie_name(entrance: &Entrance, purpose: &str) -> String {
    let origin = entrance.origin();
    let port =
        origin.rsplit(':').next().filter(|port| port.parse::<u16>().is_ok()).unwrap_or_default();
    format!("{}wikicell{port}-{purpose}", if origin.starts_with("https:") { "__Host-" } else { "" })
}

pub(crate) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub(crate) async fn take_turn(visit: Visit, request: Request, next: Next) -> Response {
    // A form's sender could hold a turn for as long as they take to send it.
    let _turn = match *request.method() {
        Method::GET | Method::HEAD => Some(visit.entrance.turn_for_screen().await),
        _ => None,
    };
    next.run(request).await
}
