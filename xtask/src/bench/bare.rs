//! The yardstick: an axum handler, in a process of its own, that only looks its answers up.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use axum::http::header;
use axum::serve::ListenerExt;

use super::client::Exchange;

pub struct Bare {
    pub address: SocketAddr,
    process: Child,
}

impl Bare {
    pub fn start(exchanges: &[Exchange]) -> Result<Self> {
        let mut process = Command::new(std::env::current_exe()?)
            .arg("bare")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let mut input = process.stdin.take().expect("piped");
        for exchange in exchanges {
            input.write_all(&[&exchange.request[..], b"\n", &exchange.response, b"\n"].concat())?;
        }
        drop(input);
        let mut address = String::new();
        BufReader::new(process.stdout.take().expect("piped")).read_line(&mut address)?;
        Ok(Self { address: address.trim().parse()?, process })
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

/// Reads lines of requests and their responses, prints its address, and serves them.
#[tokio::main]
pub async fn serve() -> Result<()> {
    let lines = std::io::stdin()
        .lines()
        .map(|line| line.map(Bytes::from))
        .collect::<Result<Vec<_>, _>>()?;
    let answers: Arc<HashMap<_, _>> =
        Arc::new(lines.chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect());
    let answer = async move |request: Bytes| {
        ([(header::CONTENT_TYPE, "application/json")], answers[&request].clone())
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", listener.local_addr()?);
    let routes = axum::Router::new().route("/_mcp", axum::routing::post(answer));
    Ok(axum::serve(listener.tap_io(|connection| _ = connection.set_nodelay(true)), routes).await?)
}
