use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;

/// The nearest address that is not one of our proxies. Anything further back is hearsay.
pub(crate) fn client_address(peer: IpAddr, headers: &HeaderMap, proxies: &[IpNet]) -> IpAddr {
    let lines = headers
        .get_all("x-forwarded-for")
        .iter()
        .rev()
        .map(|line| line.to_str().unwrap_or_default());
    let mut forwarded = lines.flat_map(|line| line.rsplit(',')).map(str::trim);
    let mut address = peer.to_canonical();
    while proxies.iter().any(|proxy| proxy.contains(&address))
        && let Some(hop) = forwarded.next()
        && let Ok(hop) =
            hop.parse().or_else(|_| hop.parse::<SocketAddr>().map(|socket| socket.ip()))
    {
        address = hop.to_canonical();
    }
    match address {
        // One customer gets a whole /64.
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        IpAddr::V4(_) => address,
    }
}
