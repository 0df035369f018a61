//! The server's own requests. They follow no redirect, are small and quick, and reach only public
//! addresses unless the operator has named the other side.

use std::net::IpAddr;
use std::sync::LazyLock;
use std::time::Duration;

use ipnet::IpNet;
use ureq::Agent;
use ureq::config::Config;
use ureq::http::{Request, Response, Uri};
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{DefaultConnector, NextTimeout};
use url::Url;

const PATIENCE: Duration = Duration::from_secs(5);
const LARGEST_ANSWER: u64 = 16 << 10;
/// A provider's keys can come with their certificates, and a person with many groups.
const LARGEST_PROVIDER_ANSWER: u64 = 512 << 10;

/// IANA's special-purpose ranges, and those of IPv6 that can hold an IPv4 address.
static SPECIAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
        192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
        ::/3 2001::/23 2001:db8::/32 2002::/16 3fff::/20 4000::/2 8000::/1";
    ranges.split_whitespace().map(|range| range.parse().expect("a valid range")).collect()
});

fn is_public(address: IpAddr) -> bool {
    !SPECIAL.iter().any(|range| range.contains(&address))
}

/// The client connects to exactly what this gives, so a name cannot change its address in between.
#[derive(Debug)]
struct Guard(fn(IpAddr) -> bool);

impl Resolver for Guard {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        match DefaultResolver::default().resolve(uri, config, timeout)? {
            found if found.iter().all(|socket| self.0(socket.ip())) => Ok(found),
            _ => Err(std::io::Error::other("its address is not a public one").into()),
        }
    }
}

impl Guard {
    fn agent(self) -> Agent {
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(PATIENCE))
            .user_agent("Wikicell");
        Agent::with_parts(config.build(), DefaultConnector::new(), self)
    }

    fn get(self, url: &str) -> Result<Vec<u8>, String> {
        let mut response = self
            .agent()
            .get(url)
            .header("Accept", "application/json")
            .call()
            .map_err(|error| error.to_string())?;
        match response.status().as_u16() {
            200 => response
                .body_mut()
                .with_config()
                .limit(LARGEST_ANSWER)
                .read_to_vec()
                .map_err(|error| error.to_string()),
            status => Err(format!("its server answered {status}")),
        }
    }

    fn post(self, url: &str, headers: &[(&str, String)], json: &str) -> Result<(), String> {
        let request = self.agent().post(url).content_type("application/json");
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        match request.send(json).map_err(|error| error.to_string())?.status() {
            status if status.is_success() => Ok(()),
            status => Err(format!("its server answered {}", status.as_u16())),
        }
    }
}

pub(crate) async fn get(url: Url) -> Result<Vec<u8>, String> {
    tokio::task::spawn_blocking(move || Guard(is_public).get(url.as_str()))
        .await
        .map_err(|error| error.to_string())?
}

/// It blocks.
pub(crate) fn post(url: &str, headers: &[(&str, String)], json: &str) -> Result<(), String> {
    Guard(is_public).post(url, headers, json)
}

/// A request to a sign-on provider. It blocks.
pub(crate) fn ask_provider(
    request: Request<Vec<u8>>,
    is_trusted: bool,
) -> Result<Response<Vec<u8>>, ureq::Error> {
    if !is_trusted && request.uri().scheme_str() != Some("https") {
        return Err(std::io::Error::other("it does not use HTTPS").into());
    }
    let agent = Guard(if is_trusted { |_| true } else { is_public }).agent();
    let response =
        if request.body().is_empty() { agent.run(request.map(drop)) } else { agent.run(request) };
    let (head, mut body) = response?.into_parts();
    Ok(Response::from_parts(head, body.with_config().limit(LARGEST_PROVIDER_ANSWER).read_to_vec()?))
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn only_public_addresses_pass() {
        let passes = |address: &str| is_public(address.parse().unwrap());
        let special = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.0.1 224.0.0.1 255.255.255.255 \
            :: ::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1 fc00::1 fe80::1 ff02::1";
        assert_eq!(special.split_whitespace().find(|address| passes(address)), None);
        assert!(["1.2.3.4", "100.128.0.1", "172.32.0.1", "2600::1"].into_iter().all(passes));
    }

    #[test]
    fn a_loopback_server_is_never_connected_to() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        for host in ["127.0.0.1", "localhost"] {
            let fault = Guard(is_public)
                .get(&format!("http://{host}:{}/a", listener.local_addr().unwrap().port()))
                .unwrap_err();
            assert!(fault.contains("not a public one"), "{fault}");
        }
        assert!(listener.accept().is_err());
    }

    #[test]
    fn a_post_carries_its_headers_and_body() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/hook", listener.local_addr().unwrap());
        let receiver = std::thread::spawn(move || {
            let (mut stream, mut request) = (listener.accept().unwrap().0, Vec::new());
            while !request.ends_with(b"{}") {
                request.push(0);
                stream.read_exact(request.last_chunk_mut::<1>().unwrap()).unwrap();
            }
            write!(stream, "HTTP/1.1 204 No Content\r\n\r\n").unwrap();
            String::from_utf8(request).unwrap().to_lowercase()
        });
        assert_eq!(
            Guard(|address| address.is_loopback()).post(
                &url,
                &[("Signed", "yes".to_owned())],
                "{}"
            ),
            Ok(())
        );
        let request = receiver.join().unwrap();
        assert!(
            request.contains("signed: yes\r\n")
                && request.contains("content-type: application/json"),
            "{request}"
        );
    }

    #[test]
    fn redirects_and_large_answers_are_refused() {
        let fetch = |head: &'static str, length: usize| {
            let listener = TcpListener::bind("127.0.0.1:0").unwrap();
            let url = format!("http://{}/a", listener.local_addr().unwrap());
            std::thread::spawn(move || {
                let mut stream = listener.accept().unwrap().0;
                let _ = stream.read(&mut [0; 1000]);
                let _ = write!(
                    stream,
                    "HTTP/1.1 {head}\r\nContent-Length: {length}\r\n\r\n{}",
                    "x".repeat(length)
                );
            });
            Guard(|address| address.is_loopback()).get(&url)
        };
        assert_eq!(fetch("200 OK", 2), Ok(b"xx".to_vec()));
        assert_eq!(
            fetch("302 Found\r\nLocation: /b", 0),
            Err("its server answered 302".to_owned())
        );
        assert!(fetch("200 OK", 20_000).is_err());
    }
}
