//! What Prometheus reads. Nothing is counted unless the operator gives it an address.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use tokio::sync::Mutex;
use wikicell_wiki::plugins::{Call, Finished, Outcome, Runner};
use wikicell_wiki::{Result, Wiki};

use crate::connections::Handler;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const SECONDS: [f64; 12] =
    [0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5, 10.0];
/// Each upgrade of a plugin can bring new names. Further tools are counted together.
const MOST_TOOLS: usize = 500;
/// Half of the time that Prometheus waits by default.
const DATABASE_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Tool {
    plugin: String,
    tool: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Answer {
    route: &'static str,
    status: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Site {
    site: String,
}

pub struct Metrics {
    wiki: Wiki,
    /// Scrapes take turns, since each fills in the last two gauges.
    registry: Mutex<Registry>,
    new_tools: AtomicUsize,
    calls: Family<Tool, Counter>,
    refusals: Family<Tool, Counter>,
    failures: Family<Tool, Counter>,
    durations: Family<Tool, Histogram>,
    responses: Family<Answer, Counter>,
    pub connections: Gauge,
    index_lag: Family<Site, Gauge>,
    database_up: Gauge,
}

impl Metrics {
    pub fn new(wiki: Wiki) -> Arc<Self> {
        let mut registry = Registry::with_prefix("wikicell");
        registry.register(
            "build",
            "The running version",
            Info::new([("version", env!("CARGO_PKG_VERSION"))]),
        );
        let durations = Family::<_, _>::new_with_constructor(|| Histogram::new(SECONDS));
        registry.register(
            "tool_duration_seconds",
            "The time of a call, with its wait for a turn",
            durations.clone(),
        );
        Arc::new(Self {
            calls: register(&mut registry, "tool_calls", "Calls that reached a plugin"),
            refusals: register(
                &mut registry,
                "tool_refusals",
                "Calls that were answered with an error such as not-found",
            ),
            failures: register(
                &mut registry,
                "tool_failures",
                "Calls in which the plugin or the server failed",
            ),
            responses: register(&mut registry, "http_responses", "Answers to HTTP requests"),
            connections: register(&mut registry, "connections", "Open connections"),
            index_lag: register(
                &mut registry,
                "index_lag_changes",
                "Changes that this node's search index has yet to take in",
            ),
            database_up: register(
                &mut registry,
                "database_up",
                "Whether the database answered during this scrape",
            ),
            durations,
            registry: registry.into(),
            new_tools: AtomicUsize::new(0),
            wiki,
        })
    }

    pub fn measuring(self: &Arc<Self>, runner: Arc<dyn Runner>) -> Arc<dyn Runner> {
        Arc::new(Measured { runner, metrics: self.clone() })
    }

    pub fn count_response(&self, route: &'static str, status: u16) {
        self.responses.get_or_create(&Answer { route, status }).inc();
    }

    fn count_call(&self, mut tool: Tool, time: Duration, result: &Result<Finished>) {
        let is_new = self.calls.get(&tool).is_none();
        if is_new && self.new_tools.fetch_add(1, Ordering::Relaxed) >= MOST_TOOLS {
            tool = Tool { plugin: "(other)".to_owned(), tool: "(other)".to_owned() };
        }
        let (refused, failed) = match result.as_ref().map(|finished| &finished.outcome) {
            Ok(Outcome::Answered(_)) => (0, 0),
            Ok(Outcome::Refused { code, .. }) if code != "plugin-failed" => (1, 0),
            _ => (0, 1),
        };
        self.calls.get_or_create(&tool).inc();
        // Adding 0 starts the series, without which `rate` would miss the first failure.
        self.refusals.get_or_create(&tool).inc_by(refused);
        self.failures.get_or_create(&tool).inc_by(failed);
        self.durations.get_or_create(&tool).observe(time.as_secs_f64());
    }

    async fn measure_indexes(&self) -> Result<()> {
        self.index_lag.clear();
        for site in self.wiki.hosts().await? {
            let lag = self.wiki.operator(Some(&site)).await?.index_lag().await?;
            self.index_lag.get_or_create(&Site { site }).set(lag);
        }
        Ok(())
    }
}

fn register<Metric: prometheus_client::registry::Metric + Clone + Default>(
    registry: &mut Registry,
    name: &str,
    help: &str,
) -> Metric {
    let metric = Metric::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Handler for Metrics {
    async fn answer(&self, request: Request, _: IpAddr) -> Response {
        if request.uri().path() != "/metrics" {
            return (StatusCode::NOT_FOUND, "This address serves only /metrics.\n").into_response();
        }
        let registry = self.registry.lock().await;
        let measured = tokio::time::timeout(DATABASE_WAIT, self.measure_indexes()).await;
        self.database_up.set(matches!(measured, Ok(Ok(()))).into());
        let mut body = String::new();
        text::encode(&mut body, &registry).expect("a string takes any text");
        ([(header::CONTENT_TYPE, CONTENT_TYPE)], body).into_response()
    }
}

struct Measured {
    runner: Arc<dyn Runner>,
    metrics: Arc<Metrics>,
}

#[async_trait::async_trait]
impl Runner for Measured {
    async fn call(&self, call: Call<'_>) -> Result<Finished> {
        let tool = Tool { plugin: call.plugin.name().to_owned(), tool: call.name.to_owned() };
        let start = Instant::now();
        let result = self.runner.call(call).await;
        self.metrics.count_call(tool, start.elapsed(), &result);
        result
    }

    async fn describe(&self, component: &[u8]) -> Result<String> {
        self.runner.describe(component).await
    }
}
