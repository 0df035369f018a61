//! The names that a server answers on, and the origin that its URLs are given under.

use std::net::IpAddr;

use url::Url;

use crate::{Code, Result};

#[derive(Clone, Debug, Default)]
pub struct Addresses {
    public_url: Option<Url>,
    port: u16,
}

/// A site's address as one request used it.
#[derive(Debug)]
pub(crate) struct Address {
    /// The site's host; empty for the first site.
    pub site: String,
    pub origin: String,
}

impl Addresses {
    /// `port` is the one that the server listens on.
    pub fn new(public_url: Option<Url>, port: u16) -> Result<Self> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https")
                && url.as_str() == format!("{}/", url.origin().ascii_serialization())
        };
        if public_url.as_ref().is_some_and(|url| !is_origin(url)) {
            return Code::Invalid.refuse(
                "The public URL must be an origin with no path, such as https://wiki.example.com.",
            );
        }
        Ok(Self { public_url, port })
    }

    /// Reads a `Host` header. Whether a site has that name is for the database to say.
    pub(crate) fn of_host(&self, header: &str) -> Option<Address> {
        let (name, port) = match header.rsplit_once(':').filter(|_| !header.ends_with(']')) {
            Some((name, port)) => (name, format!(":{}", port.parse::<u16>().ok()?)),
            None => (header, String::new()),
        };
        let name = name.trim_end_matches('.').to_ascii_lowercase();
        let is_first = is_loopback(&name)
            || self.public_url.as_ref().is_some_and(|url| url.host_str() == Some(&name));
        let origin = match &self.public_url {
            Some(url) if is_first => url.origin().ascii_serialization(),
            Some(url) => public_origin(url, &name),
            None => format!("http://{name}{port}"),
        };
        (!name.is_empty())
            .then(|| Address { site: if is_first { String::new() } else { name }, origin })
    }

    /// Whether `origin` is one that the site is configured to have. No request has a say in it.
    pub(crate) fn is_own(&self, site: &str, origin: &Url) -> bool {
        let name = origin.host_str().unwrap_or_default();
        let is_named = if site.is_empty() { is_loopback(name) } else { name == site };
        let is_direct = is_named
            && origin.scheme() == "http"
            && origin.port_or_known_default() == Some(self.port);
        is_direct
            || self.public_url.as_ref().is_some_and(|public| match site {
                "" => public.origin() == origin.origin(),
                site => public_origin(public, site) == origin.origin().ascii_serialization(),
            })
    }
}

/// The origin of the site `host`, given the first site's if a server has ever run.
pub(crate) fn site_origin(first: Option<&str>, host: &str) -> String {
    let first = first.unwrap_or("http://127.0.0.1:8080");
    match Url::parse(first) {
        Ok(url) if !host.is_empty() => public_origin(&url, host),
        _ => first.to_owned(),
    }
}

/// Further sites are behind the same proxy as the first, so they share its scheme and port.
fn public_origin(public: &Url, name: &str) -> String {
    let port = public.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{name}{port}", public.scheme())
}

pub(crate) fn is_loopback(name: &str) -> bool {
    name == "localhost"
        || name == "[::1]"
        || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_ipv4() && ip.is_loopback())
}
