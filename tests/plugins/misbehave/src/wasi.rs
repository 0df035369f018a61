//! Tools that look for a way out through WASI.

use wasip2::sockets::network::IpAddressFamily;
use wasip2::sockets::{tcp_create_socket, udp_create_socket};
use wikicell_sdk::{Answer, Result, json, tool};

/// Waits for an hour.
#[tool]
pub fn sleep() -> Result<Answer> {
    wasip2::clocks::monotonic_clock::subscribe_duration(3_600_000_000_000).block();
    Answer::json(&json!({}))
}

/// Names the folders that it can open.
#[tool]
pub fn list_files() -> Result<Answer> {
    let folders = wasip2::filesystem::preopens::get_directories().into_iter();
    Answer::json(&json!({ "folders": Vec::from_iter(folders.map(|(_, name)| name)) }))
}

/// Says whether it can make a socket. It connects to nothing.
#[tool]
pub fn open_socket() -> Result<Answer> {
    let tcp = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).is_ok();
    let udp = udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).is_ok();
    Answer::json(&json!({"tcp": tcp, "udp": udp}))
}

/// Gives its variables and arguments.
#[tool]
pub fn read_environment() -> Result<Answer> {
    use wasip2::cli::environment::{get_arguments, get_environment};
    Answer::json(&json!({"variables": get_environment(), "arguments": get_arguments()}))
}

/// Prints megabytes.
#[tool]
pub fn flood_output() -> Result<Answer> {
    let (stdout, line) = (wasip2::cli::stdout::get_stdout(), "printed \u{1b}[2J\n".repeat(100));
    let failures =
        (0..2000).filter(|_| stdout.blocking_write_and_flush(line.as_bytes()).is_err()).count();
    Answer::json(&json!({ "failures": failures }))
}

/// Asks for a gigabyte of random bytes.
#[tool]
pub fn flood_random() -> Result<Answer> {
    Answer::json(&wasip2::random::random::get_random_bytes(1 << 30).len())
}
