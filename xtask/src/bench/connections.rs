//! What it costs to come by OAuth, or through the stdio bridge.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::client::Exchange;
use super::{Run, load, median, milliseconds};

/// The pair in RFC 7636's example.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
/// The two kinds of token take turns, so that a slow spell of the machine hits both.
const TURNS: u32 = 4;

impl Run<'_> {
    pub(super) async fn connections(&self) -> Result<()> {
        let (tool, calls) = self.workload.reads().swap_remove(0);
        let (exchanges, granted) =
            (self.exchanges(tool, calls.clone()).await?, self.access_token().await?);
        let (mut rates, time) = ([0.0; 2], Duration::from_secs_f64(self.bench.seconds) / TURNS);
        for _ in 0..TURNS {
            for (rate, token) in rates.iter_mut().zip([&self.token, &granted]) {
                *rate += load::drive(self.address, token, &exchanges, self.bench.connections, time)
                    .await?
                    .per_second;
            }
        }
        println!(
            "\n{tool} with an OAuth token: {:.0}% of the throughput with a personal one",
            100.0 * rates[1] / rates[0]
        );
        let direct = milliseconds(median(
            self.exchanges(tool, calls).await?.iter().map(|exchange| exchange.time).collect(),
        ));
        let bridged = milliseconds(self.through_bridge(&exchanges)?);
        println!(
            "{tool} through the bridge: {bridged:.2} ms, {:.1} times the direct {direct:.2} ms",
            bridged / direct
        );
        Ok(())
    }

    async fn access_token(&self) -> Result<String> {
        let mut browser = self.signed_in().await?;
        let client: Value = browser
            .browse("/_oauth/register", Some(r#"{"redirect_uris": ["bench://back"]}"#))
            .await?
            .1
            .parse()?;
        let client = format!("client_id={}", client["client_id"].as_str().unwrap_or_default());
        let ask = format!(
            "/_oauth/authorize?{client}&response_type=code&code_challenge={CHALLENGE}&code_challenge_method=S256"
        );
        let screen = browser.browse(&ask, None).await?.1;
        let request = screen
            .split(r#"name="request" value=""#)
            .nth(1)
            .and_then(|rest| rest.split('"').next())
            .context("no consent was asked")?;
        let (sent_back, _) = browser
            .browse(
                "/_oauth/authorize",
                Some(&format!("request={request}&action=allow&pages=pages:read&days=7")),
            )
            .await?;
        let code = sent_back["location"]
            .to_str()?
            .split(['?', '&'])
            .find(|pair| pair.starts_with("code="))
            .context("no code was given")?;
        let form =
            format!("grant_type=authorization_code&{client}&{code}&code_verifier={VERIFIER}");
        let issued: Value = browser.browse("/_oauth/token", Some(&form)).await?.1.parse()?;
        Ok(issued["access_token"].as_str().context("no token was issued")?.to_owned())
    }

    fn through_bridge(&self, exchanges: &[Exchange]) -> Result<Duration> {
        let mut command = self.server.binary();
        command
            .args(["bridge", &format!("http://{}", self.address)])
            .env("WIKICELL_TOKEN", &self.token);
        let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (mut input, mut output) = (
            bridge.stdin.take().expect("piped"),
            BufReader::with_capacity(1 << 16, bridge.stdout.take().expect("piped")),
        );
        let mut times = Vec::new();
        for exchange in exchanges {
            let (line, mut response, start) =
                ([&exchange.request[..], b"\n"].concat(), Vec::new(), Instant::now());
            input.write_all(&line)?;
            output.read_until(b'\n', &mut response)?;
            times.push(start.elapsed());
            ensure!(
                response.trim_ascii_end() == exchange.response,
                "the bridge gave another answer"
            );
        }
        drop(input);
        bridge.wait()?;
        Ok(median(times))
    }
}
