//! Keeps a number of connections busy for a while.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tokio::task::JoinSet;

use super::client::{Client, Exchange};

pub struct Measured {
    pub per_second: f64,
    pub median: Duration,
    pub slowest_percent: Duration,
}

/// Repeats `exchanges` in random order. An answer that differs in length from the first fails the run.
pub async fn drive(
    address: SocketAddr,
    token: &str,
    exchanges: &[Exchange],
    connections: usize,
    time: Duration,
) -> Result<Measured> {
    let (exchanges, start, mut tasks) =
        (Arc::<[Exchange]>::from(exchanges), Instant::now(), JoinSet::new());
    for seed in 0..connections {
        let (mut client, exchanges) = (Client::connect(address, token).await?, exchanges.clone());
        tasks.spawn(async move {
            let (mut random, mut latencies) = (fastrand::Rng::with_seed(seed as u64), Vec::new());
            while start.elapsed() < time {
                let (exchange, sent) =
                    (&exchanges[random.usize(..exchanges.len())], Instant::now());
                let response = client.post(exchange.request.clone()).await?;
                latencies.push(sent.elapsed());
                ensure!(
                    exchange.is_repeated_by(&response),
                    "another answer: {}",
                    String::from_utf8_lossy(&response)
                );
            }
            Ok(latencies)
        });
    }
    let latencies = tasks.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    Ok(Measured::of(latencies, start.elapsed()))
}

impl Measured {
    pub fn of(mut latencies: Vec<Duration>, elapsed: Duration) -> Self {
        latencies.sort_unstable();
        let at = |percent: usize| {
            latencies.get(latencies.len() * percent / 100).copied().unwrap_or_default()
        };
        Self {
            per_second: latencies.len() as f64 / elapsed.as_secs_f64(),
            median: at(50),
            slowest_percent: at(99),
        }
    }
}
