use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use wikicell_web::TrustedIssuers;
use wikicell_wiki::{Addresses, Wiki};

use super::folder::Options;
use super::welcome;
use crate::connections::{self, Limits};
use crate::metrics::Metrics;
use crate::server::Services;
use crate::setup::Setup;
use crate::upkeep;

/// A little over the longest that a call may take.
const STOP_WAIT: Duration = Duration::from_secs(12);
const MOST_SCRAPERS: u32 = 20;

#[derive(clap::Args)]
#[command(mut_group("placing", |group| group.requires("folder")))]
pub struct Serve {
    /// A folder of Markdown to import, now and whenever it changes
    folder: Option<PathBuf>,
    /// The address and port to listen on
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS")]
    listen: String,
    /// The origin that clients use, if not localhost: https://wiki.example.com
    #[arg(long, value_name = "URL")]
    public_url: Option<url::Url>,
    /// A proxy whose X-Forwarded-For header is believed; repeat it for more
    #[arg(long, value_name = "CIDR", value_parser = network)]
    trusted_proxy: Vec<IpNet>,
    /// A sign-on provider that sites may use though it is private or has no TLS; repeat it for more
    #[arg(long, value_name = "URL")]
    trusted_issuer: Vec<url::Url>,
    /// Serve Prometheus metrics at /metrics on this address, to anyone who can reach it
    #[arg(long, value_name = "ADDRESS")]
    metrics_listen: Option<String>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    options: Options,
}

fn network(text: &str) -> Result<IpNet> {
    let address = text.parse::<std::net::IpAddr>().map(IpNet::from);
    address.or_else(|_| text.parse()).context("give an address or a network, such as 10.0.0.0/8")
}

impl Serve {
    pub async fn run(self, setup: &Setup) -> Result<()> {
        let mut stop = std::pin::pin!(stop_signal()?);
        self.limits.allow_enough_files();
        let listener = listen(&self.listen, "--listen").await?;
        let address = listener.local_addr()?;
        let wiki = setup.open(Addresses::new(self.public_url.clone(), address.port())?).await?;
        let _lock = setup.lock_data_folder("give this one its own with --data")?;
        if let Some(host) = self.public_url.as_ref().and_then(url::Url::host_str) {
            let is_taken = wiki.hosts().await?.iter().any(|site| site == host);
            ensure!(!is_taken, "--public-url is the first site's, and would hide the site {host}");
        }

        let (admin, sandbox) = (setup.operator(&wiki).await?, Arc::new(setup.sandbox()?));
        let metrics = self.serve_metrics(&wiki).await?;
        let count = metrics.as_ref().map(|metrics| metrics.connections.clone()).unwrap_or_default();
        let issuers = TrustedIssuers(self.trusted_issuer.clone().into());
        let services = Services::new(
            wiki.clone(),
            sandbox.clone(),
            self.trusted_proxy.clone(),
            issuers,
            metrics,
        );

        let (stop_server, stopping) = oneshot::channel::<()>();
        let server = tokio::spawn(connections::serve(
            listener,
            services.clone(),
            self.limits,
            count,
            async { _ = stopping.await },
        ));
        tracing::info!(%address, "listening");
        tokio::spawn(upkeep::prepare_search(setup.operator(&wiki).await?, sandbox.clone()));
        tokio::select! {
            started = self.start(setup, &wiki, &services, address) => started?,
            () = &mut stop => return Ok(()),
        }
        tokio::select! {
            error = upkeep::follow_database(&wiki) => return Err(error.into()),
            () = upkeep::follow_folder(&admin, self.folder.as_deref()) => {}
            () = upkeep::follow_plugins(&wiki, &sandbox) => {}
            () = upkeep::send_webhooks(&wiki) => {}
            () = upkeep::sync_remotes(&wiki) => {}
            () = stop => tracing::info!("stopping"),
        }
        drop(stop_server);
        if tokio::time::timeout(STOP_WAIT, async { (server.await, wiki.close().await) })
            .await
            .is_err()
        {
            tracing::warn!("some requests were cut off");
        }
        tracing::info!("stopped");
        Ok(())
    }

    async fn serve_metrics(&self, wiki: &Wiki) -> Result<Option<Arc<Metrics>>> {
        let Some(address) = &self.metrics_listen else { return Ok(None) };
        let (listener, metrics) =
            (listen(address, "--metrics-listen").await?, Metrics::new(wiki.clone()));
        tracing::info!(
            url = format!("http://{}/metrics", listener.local_addr()?),
            "serving metrics"
        );
        let limits = Limits { max_connections: MOST_SCRAPERS, ..self.limits };
        tokio::spawn(connections::serve(
            listener,
            metrics.clone(),
            limits,
            Default::default(),
            std::future::pending(),
        ));
        Ok(Some(metrics))
    }

    async fn start(
        &self,
        setup: &Setup,
        wiki: &Wiki,
        services: &Services,
        address: SocketAddr,
    ) -> Result<()> {
        let admin = setup.operator(wiki).await?;
        if let Some(folder) = &self.folder {
            admin.index_beside(self.options.import(&admin, folder, setup.output())).await?;
        }
        wiki.index_all().await?;
        upkeep::release_memory();
        wiki.remember_origin(&welcome::origin(self.public_url.as_ref(), address)).await?;
        let origin = admin.origin().await?;
        let (url, welcome) =
            (format!("{origin}/_mcp"), welcome::message(setup, &admin, &origin).await?);
        let _ = services.ready.set(());
        tracing::info!(url, "ready");
        eprint!("{welcome}");
        Ok(())
    }
}

async fn listen(address: &str, option: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address} ({option} picks another address)"))
}

#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
